import { dirname, join, posix } from "node:path"
import { uniq } from "es-toolkit"
import type * as z from "zod"
import type { Workspace } from "../../core/journal/workspace"
import type { Paths } from "../../core/store/paths"
import { OldScore, OldTrace } from "../../protocol/imported"
import type { BaseReceipt } from "../../protocol/receipts"
import type { Kind } from "./collection"
import { LONG_AGO, Score07, Session10, Trace07 } from "./old-records"
import { receiptsOf10 } from "./receipts"

type Receipts = Map<string, Pick<BaseReceipt, "at" | "cwd" | "files" | "verdict">>

/** The old versions recorded paths as the edit tool received them. */
function relativeTo(root: string | undefined, files: string[]) {
  const slashed = (path: string) => path.replaceAll("\\", "/")
  const prefix = posix.join(slashed(root ?? "."), "/")
  return uniq(files.map(slashed).map((file) => (file.startsWith(prefix) ? file.slice(prefix.length) : file))).sort()
}

function traceOf07({ session, phases, writes, verificationLedger, coherenceScore }: z.infer<typeof Trace07>): OldTrace {
  const written = writes.map(({ file }) => file)
  return {
    version: "0.7.4",
    session: session.id,
    at: session.startedAt ?? LONG_AGO,
    steps: phases.map(({ phase, data }) =>
      data.analysisTopic ? `analysis: ${data.analysisTopic}` : phase.replaceAll("_", " "),
    ),
    files: relativeTo(session.project, written),
    receipts: verificationLedger.receipts,
    decision: null,
    summary: null,
    score: coherenceScore,
  }
}

function traceOf10(old: z.infer<typeof Session10>, root: string, known: Receipts): OldTrace {
  const { preflight, closed } = old
  const receipts = old.receipts.flatMap((id) => known.get(id) ?? [])
  return {
    version: "1.0",
    session: old.id,
    at: [preflight, receipts[0], closed].find((one) => one?.at)?.at ?? LONG_AGO,
    steps: (["ambiguity", "criteria", "invariants"] as const).flatMap((step) =>
      preflight?.[step] ? `${step}: ${preflight[step]}` : [],
    ),
    files: relativeTo(receipts[0]?.cwd ?? root, [...receipts.flatMap(({ files }) => files), ...old.pending]),
    receipts: old.receipts.map((id) => ({ id, verdict: known.get(id)?.verdict ?? null })),
    decision: closed?.decision ?? null,
    summary: closed?.summary ?? null,
    score: null,
  }
}

async function receiptsById(paths: Paths) {
  const receipts: Receipts = new Map()
  for await (const { id, at, cwd, files, verdict } of receiptsOf10(paths)) receipts.set(id, { at, cwd, files, verdict })
  return receipts
}

/** Newest first, so that a list of the last few reads no more than those. */
export function tracesOf({ root, paths }: Workspace): Kind<OldTrace> {
  const [folder07, folder10] = [join(paths.state, "traces"), join(paths.state, "sessions")]
  return {
    name: "traces",
    schema: OldTrace,
    find: (files) =>
      [folder07, folder10].flatMap((folder) => files.names(folder, ".json").map((name) => join(folder, name))),
    async *read(files, found) {
      const traces: OldTrace[] = []
      let receipts: Receipts | undefined
      for (const file of found) {
        if (dirname(file) === folder07) {
          const old = await files.json(file, Trace07)
          if (old) traces.push(traceOf07(old))
        } else {
          const old = await files.json(file, Session10)
          receipts ??= await receiptsById(paths)
          if (old) traces.push(traceOf10(old, root, receipts))
        }
      }
      yield* traces.sort((a, b) => b.at.localeCompare(a.at))
    },
    keyOf: ({ version, session }) => `${version} ${session}`,
  }
}

/** Newest first. */
export function scoresOf({ state }: Paths): Kind<OldScore> {
  const file = join(state, "scores.jsonl")
  return {
    name: "scores",
    schema: OldScore,
    find: (files) => (files.exists(file) ? [file] : []),
    async *read(files) {
      for await (const old of files.lines(file, Score07))
        if (old) yield { session: old.sessionId, at: old.date ?? LONG_AGO, score: old.score }
    },
    keyOf: ({ session, at }) => `${session} ${at}`,
  }
}
