import type { Change, Mode } from "../../protocol/change"
import type { Config } from "../../protocol/config"
import type { WorkspaceState } from "../../protocol/workspace"
import { editsAreStopped, lastChangeOf, openChangeOf, FAILURES_BEFORE_STOP } from "../journal/changes"
import { isHighRisk, isMinor, needsPreflight } from "./patterns"
import type { Target } from "./targets"

export interface EditAttempt {
  session: string
  subagent: boolean
  targets: Target[]
  designDocExists: boolean
}

/** A plan mode that the user set holds for every session. */
export function modeOf(state: WorkspaceState, session: string | undefined): Mode {
  if (state.personMode === "plan") return "plan"
  return state.agentModes.find((one) => one.session === session)?.mode ?? state.personMode
}

export const designDocOf = (change: Change | undefined) =>
  change?.preflights.findLast(({ designDoc }) => designDoc)?.designDoc

/** Why a gated agent may not make this edit, with its next step; null when it may. */
export function refusalOf(state: WorkspaceState, config: Config, attempt: EditAttempt): string | null {
  const { session, subagent } = attempt
  const targets = attempt.targets.filter(({ place }) => place !== "temporary")
  const record = targets.find(({ place }) => place === "records")
  if (record) return `${record.asked} is Parallax's own, and only the user edits it. Tell them what you need changed.`
  // An edit that names no file cannot be shown to be harmless.
  const isUnknown = attempt.targets.length === 0
  if (targets.length === 0 && !isUnknown) return null

  if (modeOf(state, session) === "plan") {
    return state.personMode === "plan"
      ? "The user set plan mode, which refuses edits. Present your plan; they switch to build mode."
      : 'Plan mode refuses edits. Call parallax_mode with "build" first.'
  }
  const callPreflight = subagent
    ? "Ask the agent that started you to call parallax_preflight"
    : "Call parallax_preflight"
  if (editsAreStopped(lastChangeOf(state, session))) {
    return `Edits are stopped after ${FAILURES_BEFORE_STOP} failing checks in a row. ${callPreflight} with a fresh diagnosis, or close with hold.`
  }
  const change = openChangeOf(state, session)
  const isGated = isUnknown ? config.strictness !== "relaxed" : targets.some((target) => isGatedTarget(target, config))
  if (isGated && !change?.preflights.length) {
    return `Edit refused: this change has no preflight. ${callPreflight}, then repeat the edit.`
  }
  const designDoc = designDocOf(change)
  const isDesignWork = targets.every(({ path }) => path === designDoc || isMinor(path, config))
  if (!config.designDocRequired || attempt.designDocExists || (isDesignWork && !isUnknown)) return null
  return designDoc
    ? `Edits wait for the design document. Write ${designDoc} first.`
    : `This project requires a design document. ${callPreflight} with its path as designDoc, and write it first.`
}

function isGatedTarget({ place, path, asked }: Target, config: Config) {
  if (config.strictness === "relaxed") return false
  return place === "outside" || needsPreflight(path, config) || isHighRisk(asked, config)
}
