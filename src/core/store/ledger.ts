import { once } from "es-toolkit"
import { parseJson } from "../../base/files/files"
import { appendLines, type Line, linesBefore, linesFrom } from "../../base/files/lines"
import type { Sealer } from "../../base/log/seal"
import { BaseReceipt, type LedgerLine, Receipt } from "../../protocol/receipts"
import { type Imported, NOTHING_IMPORTED } from "./imported"

export interface Tally {
  total: number
  pass: number
  fail: number
  skipped: number
  unknown: number
  /** How many of those were imported. They are no evidence. */
  history: number
  /** Lines that are no evidence, and are in none of the counts above. */
  altered: number
  damaged: number
}

/** `.parallax/receipts.jsonl`: every verification, sealed, and read from the end. Imported receipts come before it. */
export class Ledger {
  constructor(
    private readonly file: string,
    private readonly sealer: (options: { create: boolean }) => Promise<Sealer>,
    private readonly imported: Imported = NOTHING_IMPORTED,
  ) {}

  /** The caller holds the journal's lock. */
  async append(unplaced: Omit<Receipt, "offset">): Promise<Receipt> {
    const sealer = await this.sealer({ create: true })
    const receipt = { ...unplaced, offset: 0 }
    await appendLines(this.file, (offset) => [sealer.seal(Object.assign(receipt, { offset }))], { durable: true })
    return receipt
  }

  /** Newest first. */
  async page({ before, limit }: { before?: number; limit: number }): Promise<LedgerLine[]> {
    const lines: LedgerLine[] = []
    for await (const line of this.lines(before)) {
      lines.push(line)
      if (lines.length >= limit) break
    }
    return lines
  }

  async tally(): Promise<Tally> {
    const tally = { total: 0, pass: 0, fail: 0, skipped: 0, unknown: 0, history: 0, altered: 0, damaged: 0 }
    for await (const line of this.lines()) {
      if (line.integrity === "history") tally.history++
      if (line.integrity === "altered" || line.integrity === "damaged") {
        tally[line.integrity]++
      } else {
        tally.total++
        tally[line.receipt.verdict]++
      }
    }
    return tally
  }

  /** Whether the receipt still stands as it was sealed, and no later one of its change takes its place. With `wasSwept`, only the latter. */
  async holds(
    { id, change }: Pick<Receipt, "id" | "change">,
    takesItsPlace: (later: Receipt) => boolean = () => false,
    wasSwept = false,
  ): Promise<boolean> {
    const classify = await this.classifier()
    for await (const line of linesBefore(this.file)) {
      if (!line.text.includes(change)) continue
      const { integrity, receipt } = await classify(line)
      if (integrity !== "sealed" || receipt.change !== change) continue
      if (receipt.id === id) return true
      if (!receipt.cancelled && takesItsPlace(receipt)) return false
    }
    return wasSwept
  }

  private async *lines(before?: number): AsyncGenerator<LedgerLine> {
    const classify = await this.classifier()
    for await (const line of linesBefore(this.file, before)) yield classify(line)
    yield* this.imported.receipts(before)
  }

  private async sealedAt(sealer: Sealer, offset: number) {
    for await (const line of linesFrom(this.file, offset)) return Receipt.safeParse(sealer.open(line.text)).data
  }

  private async classifier() {
    const sealer = await this.sealer({ create: false })
    const oldLineReader = once(() => this.imported.oldLineReader())
    return async (line: Line): Promise<LedgerLine> => {
      const { text, offset } = line
      const sealed = Receipt.safeParse(sealer.open(text)).data
      if (sealed) {
        const isCopy = sealed.offset !== offset && (await this.sealedAt(sealer, sealed.offset))?.id === sealed.id
        return { offset, integrity: isCopy ? "altered" : "sealed", receipt: sealed }
      }
      const readOldLine = await oldLineReader()
      const old = await readOldLine(line)
      if (old) return old
      const receipt = BaseReceipt.safeParse(parseJson(text.trimStart())).data
      return receipt ? { offset, integrity: "altered", receipt } : { offset, integrity: "damaged", receipt: null }
    }
  }
}
