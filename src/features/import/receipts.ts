import { join } from "node:path"
import { parseJson } from "../../base/files/files"
import { type Line, linesBefore, linesFrom } from "../../base/files/lines"
import type { OldLine } from "../../core/store/imported"
import type { Ledger } from "../../core/store/ledger"
import type { Paths } from "../../core/store/paths"
import { Receipt07, Session10 } from "./old-records"
import { BaseReceipt } from "../../protocol/receipts"
import { namesIn, oldJson, statOf } from "./files"

/** 0.7.4's ledger is paged as if it lay before the first byte of ours, so its lines have negative offsets. */
const START_07 = -(2 ** 40)

/** Both versions refused to read a line whose verdict its own fields contradict. */
export function isConsistent({ verdict, exitCode, command, reason }: BaseReceipt) {
  if (verdict === "skipped") return command === null
  if (verdict === "unknown") return command !== null && reason !== null
  return exitCode !== null && (exitCode === 0) === (verdict === "pass")
}

function lineOf({ text, offset }: Line): OldLine {
  const receipt = Receipt07.safeParse(parseJson(text.trimStart())).data
  return receipt && isConsistent(receipt)
    ? { offset: START_07 + offset, integrity: "history", receipt }
    : { offset: START_07 + offset, integrity: "damaged", receipt: null }
}

export const ledger07 = (state: string) => join(state, "verification-ledger.jsonl")

/** The lines of 0.7.4's ledger in the folder `state` that begin before `before`, newest first. */
export async function* linesOf07(state: string, before = Infinity): AsyncGenerator<OldLine> {
  const file = ledger07(state)
  if (!(await statOf(file))?.isFile()) return
  for await (const line of linesBefore(file, before - START_07)) yield lineOf(line)
}

export async function oldLineReader({ ledger, state }: Paths) {
  let end = Infinity
  for await (const line of linesFrom(ledger)) {
    if (!line.text.includes('"format":')) continue
    end = line.offset
    break
  }
  const sessions = new Set<string | undefined>()
  for (const name of await namesIn(join(state, "sessions")))
    if (name.endsWith(".json")) sessions.add((await oldJson(join(state, "sessions", name), Session10))?.id)
  return ({ text, offset }: Line): OldLine | undefined => {
    const receipt = BaseReceipt.safeParse(parseJson(text.trimStart())).data
    if (!receipt || /"(format|seal|tree)":/.test(text) || (offset >= end && !sessions.has(receipt.session))) return
    return isConsistent(receipt)
      ? { offset, integrity: "history", receipt }
      : { offset, integrity: "damaged", receipt: null }
  }
}

export async function oldReceipts(ledger: Ledger) {
  const lines = await ledger.page({ limit: Infinity })
  return new Map(lines.flatMap(({ integrity, receipt }) => (integrity === "history" ? [[receipt.id, receipt]] : [])))
}
