import { lowerFirst } from "es-toolkit"
import { firstLine } from "../../base/words"
import { type Change, PERSON } from "../../protocol/change"
import { agentsWords, type Caveat, markOf, type State, type Step } from "../../protocol/status"
import { designDocOf } from "../gate/gate"

const GATE_STATUS: Partial<Record<State, Step["status"]>> = {
  checking: "running",
  verified: "done",
  failed: "failed",
  accepted: "attention",
  flagged: "attention",
  inconclusive: "attention",
}

const NOT_NEEDED = { status: "not-needed", note: "not needed", text: null } as const

interface Facts {
  state: State
  caveat: Caveat | null
  preflightNeeded: boolean
  designDocRequired: boolean
  designDocExists: boolean
}

/** A step in one line, with what the agent wrote marked as its words. */
export function describeStep({ id, status, note, text }: Step) {
  if (id === "gate") return text ? `${note}; the agent's criteria: ${text}` : note
  const isAgents = text !== null || (id === "ambiguity" && status === "done")
  return isAgents ? agentsWords(text ?? note) : note
}

/** The six steps of the protocol. One preflight call speaks to the first four. */
export function stepsOf(change: Change, facts: Facts): Step[] {
  const { state, designDocRequired, designDocExists } = facts
  const preflight = change.preflights.at(-1)
  const { closing } = change
  const designDoc = designDocOf(change)
  const missing = facts.preflightNeeded
    ? ({ status: closing ? "attention" : "pending", note: "no preflight", text: null } as const)
    : NOT_NEEDED
  const open = change.session === PERSON ? NOT_NEEDED : ({ status: "pending", note: "open", text: null } as const)
  const invariants = [preflight?.invariants, preflight?.diagnosis && `Diagnosis: ${preflight.diagnosis}`]
  return [
    {
      id: "ambiguity",
      title: "Ambiguity",
      ...(preflight ? { status: "done", note: preflight.ambiguity, text: null } : missing),
    },
    {
      id: "invariants",
      title: "Invariants",
      ...(preflight
        ? { status: "done", note: firstLine(preflight.invariants), text: invariants.filter(Boolean).join("\n") }
        : missing),
    },
    {
      id: "gate",
      title: "Verification gate",
      status: GATE_STATUS[state] ?? "pending",
      note: state === "ready" ? "no check yet" : lowerFirst(markOf(facts)),
      text: preflight?.criteria ?? null,
    },
    {
      id: "design",
      title: "Design document",
      status: designDocExists ? "done" : designDocRequired ? "pending" : "not-needed",
      note: designDoc ?? (designDocRequired ? "required" : "not required"),
      text: null,
    },
    {
      id: "decision",
      title: "Decision",
      ...(closing
        ? { status: closing.decision === "full" ? "done" : "attention", note: closing.decision, text: null }
        : open),
    },
    {
      id: "summary",
      title: "Summary",
      ...(closing ? { status: "done", note: firstLine(closing.summary), text: closing.summary } : open),
    },
  ]
}
