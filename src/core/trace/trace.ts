import { count } from "../../base/words"
import { type Change, PERSON } from "../../protocol/change"
import { describeProgress, type Trace } from "../../protocol/status"
import type { WorkspaceState } from "../../protocol/workspace"
import { caveatOn, filesOf, isGood, judge, type Judgement, wordFromRecords } from "../change/judge"
import type { Present } from "../change/present"
import { needsPreflight } from "../gate/patterns"
import { editsAreStopped } from "../journal/changes"
import { withAgentsReasons } from "./questions"
import { commandsOf, describeBlocking, describeFailing, describeFinding } from "./receipt-words"
import { scoreOf } from "./score"
import { stepsOf } from "./steps"

export function traceOf(workspace: WorkspaceState, change: Change, present: Present): Trace {
  const judgement = judge(workspace, change, present)
  const { state, receipt, findings, edits, override, acceptableFailures } = judgement
  const { config } = present
  const { closing } = change
  const files = filesOf(change, judgement, present)
  const caveat = caveatOn(judgement, change, files)
  const grades = present.grades.byChange.get(change.id) ?? null
  return {
    format: 1,
    id: change.id,
    session: change.session,
    openedAt: change.openedAt,
    state,
    caveat,
    lastWord: change.lastWord ?? wordFromRecords(workspace, change),
    explanation: explain(judgement, files, present),
    decision: closing?.decision ?? null,
    summary: closing?.summary ?? null,
    preflight: change.preflights.at(-1) ?? null,
    steps: stepsOf(change, {
      state,
      caveat,
      preflightNeeded: change.session !== PERSON && (!config || files.some((path) => needsPreflight(path, config))),
      designDocRequired: config?.designDocRequired ?? false,
      designDocExists: present.designDocs.has(change.id),
    }),
    files,
    edits,
    findings: withAgentsReasons(findings, workspace.changes),
    proof: receipt?.proof ?? null,
    grades,
    receipt,
    receipts: change.receipts,
    acceptableFailures,
    override,
    overrideRequested: closing?.decision === "override" && !change.override && !isGood(state) && state !== "idle",
    editsStopped: editsAreStopped(change),
    score: scoreOf(change, { ...judgement, grades }, files, config),
  }
}

function explain({ state, receipt, findings, override }: Judgement, files: string[], present: Present): string {
  const commands = receipt ? commandsOf(receipt) : "The check"
  const blocking = findings.filter((finding) => finding.blocking)
  switch (state) {
    case "idle":
      return "No change is in progress."
    case "ready":
      return "The preflight is recorded, and nothing has changed yet."
    case "unverified":
      return (
        present.configError ??
        `${files.length > 0 ? `${count(files.length, "file")} changed, and no` : "No"} check has run on this content.`
      )
    case "checking":
      // This sentence is not redrawn as time passes.
      return `${describeProgress(present.running?.progress, Infinity)}.`
    case "failed":
      return `${commands} failed. ${receipt ? describeFailing(receipt) : ""}`.trim()
    case "inconclusive":
      return receipt?.reason ?? "The check was cut off. Run it again."
    case "flagged":
      return `${commands} ${receipt?.verdict === "fail" ? "has no new failures" : "passed"}, but ${describeBlocking(findings)}. ${blocking.slice(0, 1).map(describeFinding).join("")}`
    case "verified":
      return `${commands} passed on this content${findings.some(({ kind }) => kind === "no-tests") ? ", though no tests ran" : ""}.`
    case "accepted":
      return override?.accepted
        ? `A person accepted this content without a pass: ${override.reason}`
        : `${commands} fails only in tests that a person has accepted as known failures.`
    case "stale":
      return present.configError ?? "The files have changed since the last check."
  }
}
