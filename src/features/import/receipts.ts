import { join } from "node:path"
import * as z from "zod"
import { parseJson } from "../../base/files/files"
import { type Line, linesFrom } from "../../base/files/lines"
import type { OldLine } from "../../core/store/imported"
import type { Paths } from "../../core/store/paths"
import { BaseReceipt } from "../../protocol/receipts"
import type { Kind } from "./collection"
import { isOwnLine } from "./old-files"
import { Receipt07 } from "./old-records"

const OWN_FIELD = /"(format|seal|tree)":/

export const ledger07 = ({ state }: Paths) => join(state, "verification-ledger.jsonl")

/** Both versions refused to read a line whose verdict its own fields contradict. */
function isConsistent({ verdict, exitCode, command, reason }: BaseReceipt) {
  if (verdict === "skipped") return command === null
  if (verdict === "unknown") return command !== null && reason !== null
  return exitCode !== null && (exitCode === 0) === (verdict === "pass")
}

export const oldLine = (offset: number, receipt: BaseReceipt | null): OldLine =>
  receipt && isConsistent(receipt)
    ? { offset, integrity: "history", receipt }
    : { offset, integrity: "damaged", receipt: null }

/** 0.7.4's ledger, newest first. A line that cannot be read is null. */
export const receiptsOf07 = (paths: Paths): Kind<BaseReceipt | null> => ({
  name: "receipts",
  schema: BaseReceipt.nullable(),
  find: (files) => [ledger07(paths)].filter((file) => files.exists(file)),
  read: (files) => files.lines(ledger07(paths), Receipt07.refine(isConsistent)),
  keyOf: (receipt) => receipt?.id,
})

/** 1.0's receipts are the first lines of today's ledger, and stay there. This is the number of bytes that they take. */
export const bytesOf10 = ({ ledger }: Paths): Kind<number> => ({
  name: "ledger",
  schema: z.int(),
  async find() {
    for await (const { text } of linesFrom(ledger)) return isOwnLine(text) ? [] : [ledger]
    return []
  },
  async *read(files) {
    yield await files.oldBytesOf(ledger)
  },
  keyOf: () => undefined,
})

/** A line of today's ledger in the form that 1.0 wrote. */
export function receiptOf10({ text }: Line) {
  return OWN_FIELD.test(text) ? undefined : BaseReceipt.safeParse(parseJson(text.trimStart())).data
}

export async function* receiptsOf10({ ledger }: Paths) {
  for await (const line of linesFrom(ledger)) {
    const receipt = receiptOf10(line)
    if (receipt && isConsistent(receipt)) yield receipt
  }
}
