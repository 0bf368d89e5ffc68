import { join, posix } from "node:path"
import { uniq } from "es-toolkit"
import type { Workspace } from "../../core/journal/workspace"
import type { OldTrace } from "../../protocol/imported"
import { Score07, Session10, Trace07 } from "./old-records"
import type { BaseReceipt } from "../../protocol/receipts"
import { oldReceipts } from "./receipts"
import { namesIn, oldJson, oldLines, statOf } from "./files"

const LONG_AGO = new Date(0).toISOString()

/** The old versions recorded paths as the edit tool received them. */
function relativeTo(root: string | undefined, files: string[]) {
  const slashed = (path: string) => path.replaceAll("\\", "/")
  const prefix = posix.join(slashed(root ?? "."), "/")
  return uniq(files.map(slashed).map((file) => (file.startsWith(prefix) ? file.slice(prefix.length) : file))).sort()
}

async function trace07(file: string): Promise<OldTrace | undefined> {
  const old = await oldJson(file, Trace07)
  if (!old) return undefined
  const { session, phases, writes } = old
  return {
    ...{ version: "0.7.4", session: session.id, at: session.startedAt ?? LONG_AGO },
    steps: phases.map(({ phase, data }) =>
      data.analysisTopic ? `analysis: ${data.analysisTopic}` : phase.replaceAll("_", " "),
    ),
    files: relativeTo(
      session.project,
      writes.map((write) => write.file),
    ),
    ...{ receipts: old.verificationLedger.receipts, decision: null, summary: null, score: old.coherenceScore },
  }
}

async function trace10(file: string, root: string, ledger: () => Promise<Map<string, BaseReceipt>>) {
  const old = await oldJson(file, Session10)
  if (!old) return undefined
  const { preflight, closed } = old
  const known = await ledger()
  const receipts = old.receipts.flatMap((id) => known.get(id) ?? [])
  return {
    ...{ version: "1.0", session: old.id, at: preflight?.at ?? receipts[0]?.at ?? closed?.at ?? LONG_AGO },
    steps: (["ambiguity", "criteria", "invariants"] as const).flatMap((step) =>
      preflight?.[step] ? `${step}: ${preflight[step]}` : [],
    ),
    files: relativeTo(receipts[0]?.cwd ?? root, [...receipts.flatMap(({ files }) => files), ...old.pending]),
    receipts: old.receipts.map((id) => ({ id, verdict: known.get(id)?.verdict ?? null })),
    ...{ decision: closed?.decision ?? null, summary: closed?.summary ?? null, score: null },
  } satisfies OldTrace
}

async function filesIn(folder: string) {
  const files = (await namesIn(folder)).filter((name) => name.endsWith(".json")).map((name) => join(folder, name))
  return Promise.all(files.map(async (file) => ({ file, changedAt: (await statOf(file))?.mtimeMs ?? 0 })))
}

/** The predecessor's traces and scores in one workspace. */
export class History {
  constructor(private readonly workspace: Workspace) {}

  /** The most recently written ones, newest first. */
  async traces(): Promise<OldTrace[]> {
    const traces: OldTrace[] = []
    for await (const trace of this.read()) traces.push(trace)
    return traces.sort((a, b) => b.at.localeCompare(a.at))
  }

  /** Newest first. */
  async scores() {
    const records = await oldLines(join(this.workspace.paths.state, "scores.jsonl"), Score07)
    return records.reverse().map(({ sessionId: session, date: at = LONG_AGO, score }) => ({ session, at, score }))
  }

  private async *read(): AsyncGenerator<OldTrace> {
    const { root, paths, ledger } = this.workspace
    const files = (await Promise.all(["traces", "sessions"].map((name) => filesIn(join(paths.state, name))))).flat()
    let receipts: Promise<Map<string, BaseReceipt>> | undefined
    for (const { file } of files.sort((a, b) => b.changedAt - a.changedAt)) {
      const trace = (await trace07(file)) ?? (await trace10(file, root, () => (receipts ??= oldReceipts(ledger))))
      if (trace) yield trace
    }
  }
}
