import { pathsOf } from "../../base/lists"
import type { Environment } from "../../protocol/checks"
import type { FindingDraft } from "../../protocol/findings"
import { onlyQuestionsBlock } from "../../protocol/status"
import { configAltered } from "../change/alerts"
import { lapsedAnswers } from "../change/answers"
import { isGood } from "../change/judge"
import { look } from "../change/look"
import { requireConfig } from "../config/parse"
import { isMinor } from "../gate/patterns"
import type { Workspace } from "../journal/workspace"
import { treeOfCommit, treeOfIndex } from "../snapshots/history"
import { gateOn } from "../trace/gate"
import { traceOf } from "../trace/trace"
import { evidenceContext } from "./context"
import { bindFindings } from "./findings"
import { checkInCopy } from "./in-copy"
import { typingIn, withTypedTests } from "./typed"

export interface StagedJudgement {
  ok: boolean
  reason: string
  findings: FindingDraft[]
}

/**
 * Judges what a commit would hold. A receipt on exactly that content answers at once; any other content is checked
 * in a scratch copy against HEAD, since the working tree's verdict says nothing about a part of it.
 */
export async function judgeStaged(
  workspace: Workspace,
  env: Environment,
  signal?: AbortSignal,
): Promise<StagedJudgement> {
  const { root, store } = workspace
  const draft = await workspace.journal.preview()
  const { seen, present } = await look(workspace, draft)
  const { state } = draft
  const config = requireConfig(state.config.trusted)
  const [altered] = configAltered(state)
  if (altered) return { ok: false, reason: "The config is not the one that you approved.", findings: [altered] }
  const staged = await treeOfIndex(store, root, seen.tree, env)
  const head = seen.head ? await treeOfCommit(store, root, seen.head.commit, seen.tree) : staged
  const files = pathsOf(await store.diff(head, staged))
  if (seen.head && files.every((path) => isMinor(path, config))) {
    return {
      ok: true,
      reason: files.length > 0 ? "Only docs or trivial files are staged." : "Nothing is staged.",
      findings: [],
    }
  }

  const newest = state.changes.at(-1)
  const trace = newest && traceOf(state, newest, present)
  const isOnDisk = (await store.diff(staged, seen.tree)).every(({ path }) => state.outputs.includes(path))
  if (trace && isOnDisk && (isGood(trace.state) || trace.state === "failed" || trace.state === "flagged")) {
    return { ...gateOn(trace, config.minScore), findings: trace.findings.filter(({ blocking }) => blocking) }
  }

  const context = evidenceContext(workspace, { config, env, signal, withTyping: typingIn(store, state.typed) })
  const withTyping = await withTypedTests(store, state, head, staged)
  const { outcome, weigh } = await checkInCopy(context, { tree: staged, base: head, withTyping, isOnDisk })
  const { verdict, reason, excerpt } = outcome
  if (verdict === "skipped" || verdict === "unknown") {
    return { ok: false, reason: `The staged content could not be checked. ${reason}`, findings: [] }
  }
  const evidence = await weigh()
  const { old = [], new: fresh = [] } = evidence.failures ?? {}
  const areKnown = old.length > 0 && fresh.length === 0 && old.every((test) => state.knownFailures.includes(test))
  if (verdict === "fail" && !areKnown)
    return { ok: false, reason: `The staged content fails its check.\n${excerpt}`, findings: [] }

  const accepted = new Set(state.rulings.filter((ruling) => ruling.accepted).map(({ finding }) => finding))
  for (const id of await lapsedAnswers(workspace, state, files)) accepted.delete(id)
  const found = [...(await bindFindings(workspace, evidence.findings, staged)), ...evidence.standIns]
  const findings = found.filter(({ id, blocking }) => blocking && !accepted.has(id))
  const passes = `The staged content ${verdict === "pass" ? "passes its check" : "has only accepted failures"}, judged against HEAD`
  return {
    ok: findings.length === 0,
    reason:
      findings.length === 0
        ? `${passes}.`
        : `${passes}, but ${onlyQuestionsBlock(findings) ? "it needs your OK" : "it is flagged"}.`,
    findings: findings.length === 0 ? [] : [...findings, ...found.filter(({ kind }) => kind === "needs-consent")],
  }
}
