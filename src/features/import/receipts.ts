import { join } from "node:path"
import { parseJson } from "../../base/files/files"
import { type Line, linesBefore } from "../../base/files/lines"
import { fileNameFor } from "../../core/store/paths"
import { Receipt07, Session10 } from "../../protocol/legacy"
import type { BaseReceipt, LedgerLine } from "../../protocol/receipts"
import { oldJson, statOf } from "./files"

/** 0.7.4's ledger is paged as if it lay before the first byte of ours, so its lines have negative offsets. */
const START_07 = -(2 ** 40)

/** Both versions refused to read a line whose verdict its own fields contradict. */
export function isConsistent({ verdict, exitCode, command, reason }: BaseReceipt) {
  if (verdict === "skipped") return command === null
  if (verdict === "unknown") return command !== null && reason !== null
  return exitCode !== null && (exitCode === 0) === (verdict === "pass")
}

function lineOf({ text, offset }: Line): LedgerLine {
  const receipt = Receipt07.safeParse(parseJson(text.trimStart())).data
  return receipt && isConsistent(receipt)
    ? { offset: START_07 + offset, integrity: "history", receipt }
    : { offset: START_07 + offset, integrity: "damaged", receipt: null }
}

export const ledger07 = (state: string) => join(state, "verification-ledger.jsonl")

/** The lines of 0.7.4's ledger in the folder `state` that begin before `before`, newest first. */
export async function* linesOf07(state: string, before = Infinity): AsyncGenerator<LedgerLine> {
  const file = ledger07(state)
  if (!(await statOf(file))?.isFile()) return
  for await (const line of linesBefore(file, before - START_07)) yield lineOf(line)
}

/** 1.0 keeps a file for each session that it works in. */
export async function ranUnder10(state: string, session: string) {
  return (await oldJson(join(state, "sessions", `${fileNameFor(session)}.json`), Session10))?.id === session
}
