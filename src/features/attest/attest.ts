import { randomUUID } from "node:crypto"
import { pathsOf } from "../../base/lists"
import { shortId, some } from "../../base/words"
import { isGood } from "../../core/change/judge"
import { look } from "../../core/change/look"
import { parseConfig, requireConfig, settingsOf } from "../../core/config/parse"
import type { Workspace } from "../../core/journal/workspace"
import { type Commit, folderOf, type Range, repositoryOf, requireCommit } from "../../core/snapshots/commits"
import type { Repository } from "../../core/snapshots/repository"
import { CONFIG_PATH } from "../../core/store/paths"
import { scoreBehind } from "../../core/trace/gate"
import { traceOf } from "../../core/trace/trace"
import { planJob } from "../../core/verify/plan"
import { evidenceContext } from "../../core/verify/context"
import { verify } from "../../core/verify/verify"
import type { Statement } from "../../protocol/attestation"
import { PERSON } from "../../protocol/change"
import { commandLine, type Environment } from "../../protocol/checks"
import { type JudgedFinding, markOf, type State } from "../../protocol/status"
import { type DebateStore, isTranscript } from "../../runs/debate/store"
import { distance, findBase, requireBase } from "./base"
import { configAt, contentOf, differences } from "./content"
import { failsWithout, ignoredInputs } from "./ignored"
import { writeStatement } from "./notes"
import { reviewOf } from "./review"
import { describePredicate, statementOf } from "./statement"

export interface AttestRequest {
  commit?: string
  base?: string
  /** A person's word that the check may depend on files that git ignores. */
  allowIgnored?: boolean
  env: Environment
  signal?: AbortSignal
  /** Called before each run of the check. */
  onProgress?: (text: string) => void
}

interface Attesting {
  ok: boolean
  state: State
  reason: string
  commit: string
  /** Those that block. */
  findings: JudgedFinding[]
  /** The check did not pass without these. */
  ignored?: string[]
  statement?: Statement
}

/** The newest change, judged against the disk now. Null when there is none. */
async function presentChange(workspace: Workspace, repository: Repository) {
  if (!(await workspace.isUsed())) return null
  const draft = await workspace.journal.preview()
  const { seen, present } = await look(workspace, draft)
  const { state } = draft
  const change = state.changes.at(-1)
  const traces = state.changes.toReversed().map((one) => traceOf(state, one, present))
  const [trace] = traces
  if (!change || !trace) return null
  const { baselines, subject } = await planJob(workspace, state, change, seen)
  return {
    trace,
    score: scoreBehind(trace, traces)?.value ?? null,
    config: requireConfig(state.config.trusted),
    onDisk: seen.tree,
    /** The snapshot that the verdict is about. */
    judged: trace.receipt?.tree ?? change.override?.tree ?? seen.tree,
    // The baseline of a person's check differs from its commit by the tests that they typed.
    baselines: [...baselines.map(({ tree }) => tree), ...(change.session === PERSON ? [change.start] : [])],
    oldestBaseline: baselines.find(({ tree }) => tree !== subject)?.tree ?? null,
    comparing: { store: workspace.store, repository, outputs: new Set(state.outputs) },
  }
}
type Now = NonNullable<Awaited<ReturnType<typeof presentChange>>>

const settingsAt = async (repository: Repository, commit: Commit | null) => {
  const { config } = parseConfig(await configAt(repository, commit))
  return config && settingsOf(config)
}

/** Why the commit is not the content that was judged, or null. */
async function mismatch({ comparing, judged, config }: Now, { base, tip }: Range) {
  const { store, repository, outputs } = comparing
  const { extra, differing } = await differences(store, repository, tip, judged)
  const content = (commit: Commit | null) => contentOf(store, repository, commit, judged, { isBase: true })
  const hasOutputs = differing.some((path) => outputs.has(path))
  const changed = new Set(hasOutputs ? pathsOf(await store.diff(await content(base), await content(tip))) : [])
  // A tracked file that the check rewrites may be committed as the check left it, or as it was.
  const isOutput = (path: string) =>
    outputs.has(path) && (!changed.has(path) || isTranscript(path, config.debateFolder))
  const others = differing.filter((path) => !isOutput(path))
  const lacking = extra.filter((path) => !outputs.has(path))
  const faults = [
    others.length > 0 && `it has another version of ${some(others)}`,
    lacking.length > 0 && `it lacks ${some(lacking)}, which the check saw`,
    (await settingsAt(repository, tip)) !== settingsOf(config) &&
      `its ${CONFIG_PATH} does not give the checks that ran`,
  ].filter(Boolean)
  if (faults.length === 0) return null
  return `${shortId(tip.id)} is not the content that was checked: ${faults.join("; ")}. Commit the rest, or set it aside and run \`parallax verify\`.`
}

async function wasJudgedAgainst({ baselines, comparing }: Now, base: Commit | null) {
  for (const tree of baselines) if ((await distance(comparing, base, tree)) === 0) return true
  return false
}

/** Writes a note only when the commit is the content that holds, and its base is what that was judged against. */
export async function attest(workspace: Workspace, debates: DebateStore, asked: AttestRequest): Promise<Attesting> {
  const { root, store } = workspace
  const { env, signal, onProgress } = asked
  const repository = await repositoryOf(root)
  const tip = await requireCommit(repository, asked.commit ?? "HEAD")
  const named = asked.base === undefined ? undefined : await requireBase(repository, asked.base, tip)
  let now = await presentChange(workspace, repository)
  const refuse = (reason: string): Attesting => ({
    ok: false,
    state: now?.trace.state ?? "idle",
    reason,
    commit: tip.id,
    findings: now?.trace.findings.filter(({ blocking }) => blocking) ?? [],
  })
  const standing = ({ trace }: Now) => `${markOf(trace)}. ${trace.explanation}`
  if (!now || now.trace.state === "idle")
    return refuse("No check has run on this content. Run `parallax verify` first.")
  if (!isGood(now.trace.state))
    return refuse(`${standing(now)} Only verified or accepted content is attested: see \`parallax verify\`.`)

  const { score } = now
  const base = named ?? (await findBase(now.comparing, tip, now.oldestBaseline))
  const range = { base, tip }
  let fault = await mismatch(now, range)
  if (!fault && !(await wasJudgedAgainst(now, base))) {
    const name = base ? shortId(base.id) : "an empty project"
    onProgress?.(`The receipt was not judged against ${name}, so the check runs against that now.`)
    const against = await contentOf(store, repository, base, now.onDisk, { isBase: true })
    await verify(
      workspace,
      { session: PERSON, request: randomUUID(), source: "person", env, rules: null, against },
      signal,
    )
    now = (await presentChange(workspace, repository)) ?? now
    if (!isGood(now.trace.state))
      return refuse(`Against ${name}: ${standing(now)} Mend it or run \`parallax accept\`, then attest again.`)
    fault = await mismatch(now, range)
    if (!(await wasJudgedAgainst(now, base))) fault ??= "Another change began while the check ran. Attest again."
  }
  if (fault) return refuse(fault)

  const { trace, comparing, config, judged } = now
  const passed = trace.receipt?.runs.filter(({ verdict }) => verdict === "pass").map(({ check }) => check) ?? []
  const ignored = passed.length > 0 ? await ignoredInputs(repository, root, comparing.outputs) : []
  if (ignored.length > 0 && !asked.allowIgnored) {
    onProgress?.(`The check runs on the commit alone, without your ${some(ignored)}.`)
    const content = await contentOf(store, repository, tip, judged, { isBase: false })
    const failed = await failsWithout(evidenceContext(workspace, { config, env, signal }), content, passed, ignored)
    if (failed) {
      const reason = `\`${commandLine(failed)}\` does not pass in a copy of the commit, without your ${some(ignored)}.`
      return { ...refuse(reason), ignored }
    }
  }

  const isConfigChanged = base && (await settingsAt(repository, base)) !== settingsOf(config)
  const statement = statementOf({
    ...range,
    root,
    folder: folderOf(repository),
    trace,
    notes: isConfigChanged ? [{ kind: "config-changed", file: CONFIG_PATH, standing: "note" }] : [],
    score,
    mayNeedIgnoredFiles: ignored.length > 0 && asked.allowIgnored === true,
    review: await reviewOf(debates, comparing, base, judged),
  })
  await writeStatement(repository, statement)
  const reason = `Attested ${shortId(tip.id)} as ${trace.state}. ${describePredicate(statement.predicate)}`
  return { ok: true, state: trace.state, reason, commit: tip.id, findings: [], statement }
}
