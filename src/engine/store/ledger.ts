import { BaseReceipt, type LedgerLine, Receipt } from "../../protocol/receipts"
import { parseJson } from "./files"
import { appendLines, type Line, linesBefore, linesFrom } from "./lines"
import type { Sealer } from "./seal"

const OWN_FORMAT = '"format":'

export interface Tally {
  total: number
  pass: number
  fail: number
  skipped: number
  unknown: number
  /** Lines that are no evidence, and are in none of the counts above. */
  altered: number
  damaged: number
}

/** `.parallax/receipts.jsonl`: every verification, sealed, and read from the end. */
export class Ledger {
  constructor(
    private readonly file: string,
    private readonly sealer: (options: { create: boolean }) => Promise<Sealer>,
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
    const classify = await this.classifier()
    const lines: LedgerLine[] = []
    for await (const line of linesBefore(this.file, before)) {
      if (lines.push(await classify(line)) >= limit) break
    }
    return lines
  }

  async tally(): Promise<Tally> {
    const classify = await this.classifier()
    const tally = { total: 0, pass: 0, fail: 0, skipped: 0, unknown: 0, altered: 0, damaged: 0 }
    for await (const raw of linesFrom(this.file)) {
      const line = await classify(raw)
      if (line.integrity === "altered" || line.integrity === "damaged") {
        tally[line.integrity]++
      } else {
        tally.total++
        tally[line.receipt.verdict]++
      }
    }
    return tally
  }

  /** Whether the receipt still stands in the ledger as it was sealed. */
  async holds({ id, offset }: { id: string; offset: number }): Promise<boolean> {
    const sealer = await this.sealer({ create: false })
    if ((await this.sealedAt(sealer, offset))?.id === id) return true
    // Damage further up moves a line without altering it.
    for await (const line of linesBefore(this.file)) {
      if (line.text.includes(id) && Receipt.safeParse(sealer.open(line.text)).data?.id === id) return true
    }
    return false
  }

  private async sealedAt(sealer: Sealer, offset: number) {
    for await (const line of linesFrom(this.file, offset)) return Receipt.safeParse(sealer.open(line.text)).data
  }

  private async firstOwnOffset() {
    for await (const line of linesFrom(this.file)) if (line.text.includes(OWN_FORMAT)) return line.offset
    return Infinity
  }

  private async classifier() {
    const sealer = await this.sealer({ create: false })
    let historyEnd: number | undefined
    return async ({ text, offset }: Line): Promise<LedgerLine> => {
      const sealed = Receipt.safeParse(sealer.open(text)).data
      if (sealed) {
        const isCopy = sealed.offset !== offset && (await this.sealedAt(sealer, sealed.offset))?.id === sealed.id
        return { offset, integrity: isCopy ? "altered" : "sealed", receipt: sealed }
      }
      const receipt = BaseReceipt.safeParse(parseJson(text)).data
      if (!receipt) return { offset, integrity: "damaged", receipt: null }
      historyEnd ??= await this.firstOwnOffset()
      return { offset, integrity: offset < historyEnd ? "history" : "altered", receipt }
    }
  }
}
