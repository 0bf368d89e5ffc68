import { open } from "node:fs/promises"
import { stripVTControlCharacters } from "node:util"
import type * as vscode from "vscode"
import { printable } from "../../base/words"
import type { Engine } from "../../engine/engine"
import { describeOldTrace, escapeMarkdown, tracePage } from "../../engine/verdicts"
import { type LedgerLine, timeOf, verdictWord } from "../../protocol/receipts"
import { commandOf, NOT_EVIDENCE } from "../receipts-tree/describe"
import { duration, lines, oneLine } from "../text"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { costText } from "./cost"
import { serveLiveText } from "./providers"
import { RECORD_SCHEME, RecordQuery } from "./uris"

const MAX_LOG_BYTES = 4_000_000

const queryOf = (uri: vscode.Uri) => RecordQuery.parse(JSON.parse(uri.query))

/** Serves traces, receipts and costs as read-only documents. An open trace follows its change. */
export function serveRecords(projects: Projects): vscode.Disposable {
  return serveLiveText(RECORD_SCHEME, {
    onDidChange: projects.onDidChange,
    follows: (uri) => "change" in queryOf(uri),
    async read(uri) {
      const query = queryOf(uri)
      const project = await projects.get(query.project)
      if ("cost" in query) return costText(project, query.cost)
      if ("oldSession" in query) return oldTraceText(project, query.oldSession)
      return "change" in query ? traceText(project, query.change) : receiptText(project, query.receipt)
    },
  })
}

function traceText({ view: { status, error } }: Project, change: string): string {
  if (!status) return escapeMarkdown(error ?? "Loading…")
  const trace = status.changes.find(({ id }) => id === change)
  if (!trace) return "Only the latest changes have a trace."
  return tracePage(trace, { isOver: trace !== status.changes[0] || trace.state === "idle" })
}

async function oldTraceText({ engine }: Project, session: string): Promise<string> {
  const trace = await engine.oldTrace(session)
  return trace ? printable(describeOldTrace(trace)) : "parallax-opencode left no trace of this session."
}

async function lineAt(engine: Engine, offset: number, before?: number): Promise<LedgerLine | undefined> {
  const page = await engine.receipts({ before, limit: 20 })
  const oldest = page.at(-1)?.offset
  if (oldest !== undefined && oldest > offset) return lineAt(engine, offset, oldest)
  return page.find((line) => line.offset === offset)
}

async function receiptText({ engine }: Project, offset: number): Promise<string> {
  const line = await lineAt(engine, offset)
  if (!line) return "This receipt is no longer in the ledger."
  if (line.integrity === "damaged") return NOT_EVIDENCE.damaged
  const { receipt } = line
  const heading = lines(
    line.integrity !== "sealed" && `${NOT_EVIDENCE[line.integrity]} It claims:\n`,
    `${verdictWord(receipt)}: ${oneLine(commandOf(receipt), 1000)}`,
    `${new Date(receipt.at).toLocaleString()}, ${duration(timeOf(receipt))}, exit code ${receipt.exitCode ?? "none"}`,
    receipt.reason,
  )
  // Only a sealed id may become part of a path.
  const log = line.integrity === "sealed" ? await readLog(engine.paths.log(receipt.id)).catch(() => null) : null
  return `${heading}\n\n${stripVTControlCharacters(log ?? receipt.output)}`
}

async function readLog(path: string): Promise<string> {
  const file = await open(path)
  try {
    const { size } = await file.stat()
    const length = Math.min(size, MAX_LOG_BYTES)
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, size - length)
    const text = buffer.toString("utf8", 0, bytesRead)
    return size > length ? `[This is the end of the log. All of it is in ${path}]\n${text}` : text
  } finally {
    await file.close()
  }
}
