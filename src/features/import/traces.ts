import { basename, join, posix } from "node:path"
import { uniq } from "es-toolkit"
import { shortId, titled, unbroken } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import { gradeOf } from "../../core/trace/score"
import { NO_EVIDENCE, type OldTrace, Score07, Session10, Trace07 } from "../../protocol/legacy"
import type { BaseReceipt } from "../../protocol/receipts"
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
  async traces(limit: number): Promise<OldTrace[]> {
    const traces: OldTrace[] = []
    for await (const trace of this.read()) if (traces.push(trace) >= limit) break
    return traces.sort((a, b) => b.at.localeCompare(a.at))
  }

  async trace(session: string): Promise<OldTrace | undefined> {
    // An id that could not be a file name was stored under a hash.
    const mayHoldIt = (file: string) => basename(file) === `${session}.json` || /^(h|session)-/.test(basename(file))
    for await (const trace of this.read(mayHoldIt)) if (trace.session === session) return trace
  }

  /** Newest first. */
  async scores() {
    const records = await oldLines(join(this.workspace.paths.state, "scores.jsonl"), Score07)
    return records.reverse().map(({ sessionId: session, date: at = LONG_AGO, score }) => ({
      ...{ change: "", session, at, score, grade: gradeOf(score), history: true },
      summary: `History: session ${session}, scored by parallax-opencode`,
    }))
  }

  private async *read(isWanted: (file: string) => boolean = () => true): AsyncGenerator<OldTrace> {
    const { root, paths, ledger } = this.workspace
    const files = (await Promise.all(["traces", "sessions"].map((name) => filesIn(join(paths.state, name))))).flat()
    let receipts: Promise<Map<string, BaseReceipt>> | undefined
    for (const { file } of files.sort((a, b) => b.changedAt - a.changedAt)) {
      if (!isWanted(file)) continue
      const trace = (await trace07(file)) ?? (await trace10(file, root, () => (receipts ??= ledger.history())))
      if (trace) yield trace
    }
  }
}

export function describeOldTrace({ version, session, at, steps, files, receipts, decision, summary, score }: OldTrace) {
  return [
    unbroken(`parallax-opencode ${version} recorded session ${session} at ${at}. ${NO_EVIDENCE}`),
    ...titled("Steps", steps),
    ...titled("Files", files),
    ...titled(
      "Receipts",
      receipts.map(({ id, verdict }) => `${shortId(id)} ${verdict ?? "no longer in the ledger"}`),
    ),
    ...(decision ? [unbroken(`Decision: ${decision}. ${summary ?? ""}`).trim()] : []),
    ...(score === null ? [] : [`Score: ${score} (${gradeOf(score)}), by the old formula`]),
  ].join("\n")
}
