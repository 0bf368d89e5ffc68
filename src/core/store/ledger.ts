import { dirname } from "node:path"
import { parseJson } from "../../base/files/files"
import { appendLines, type Line, linesBefore, linesFrom } from "../../base/files/lines"
import type { Sealer } from "../../base/log/seal"
import { isConsistent, linesOf07, ranUnder10 } from "../../features/import/receipts"
import { BaseReceipt, type LedgerLine, Receipt } from "../../protocol/receipts"

const OWN_FORMAT = '"format":'
const OWN_FIELD = /"(format|seal|tree)":/

export interface Tally {
  total: number
  pass: number
  fail: number
  skipped: number
  unknown: number
  /** How many of those parallax-opencode wrote. They are no evidence. */
  history: number
  /** Lines that are no evidence, and are in none of the counts above. */
  altered: number
  damaged: number
}

/** `.parallax/receipts.jsonl`: every verification, sealed, and read from the end. 0.7.4's ledger comes before it. */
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
    const lines: LedgerLine[] = []
    for await (const line of this.lines(before)) if (lines.push(line) >= limit) break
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

  /** What parallax-opencode recorded, by id and without the output. */
  async history(): Promise<Map<string, BaseReceipt>> {
    const receipts = new Map<string, BaseReceipt>()
    for await (const { integrity, receipt } of this.lines(Infinity, ({ text }) => !OWN_FIELD.test(text))) {
      if (integrity === "history") receipts.set(receipt.id, { ...receipt, output: "" })
    }
    return receipts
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

  private async *lines(before?: number, isWanted: (line: Line) => boolean = () => true): AsyncGenerator<LedgerLine> {
    const classify = await this.classifier()
    for await (const line of linesBefore(this.file, before)) if (isWanted(line)) yield classify(line)
    yield* linesOf07(dirname(this.file), before)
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
      const receipt = BaseReceipt.safeParse(parseJson(text.trimStart())).data
      if (!receipt) return { offset, integrity: "damaged", receipt: null }
      historyEnd ??= await this.firstOwnOffset()
      // 1.0 shares this file, and may still be in use. A later line counts as its own only if it knows that session.
      const isOld =
        !OWN_FIELD.test(text) && (offset < historyEnd || (await ranUnder10(dirname(this.file), receipt.session)))
      if (!isOld) return { offset, integrity: "altered", receipt }
      return isConsistent(receipt)
        ? { offset, integrity: "history", receipt }
        : { offset, integrity: "damaged", receipt: null }
    }
  }
}
