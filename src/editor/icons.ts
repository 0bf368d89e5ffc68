import type { Grade } from "../protocol/grades"
import type { Caveat, State } from "../protocol/status"

/** A codicon, and the theme colour to draw it in. */
export interface Icon {
  id: string
  color?: string
}

export const GREEN = "testing.iconPassed"

export const ICONS = {
  busy: { id: "loading~spin" },
  failed: { id: "error", color: "testing.iconFailed" },
  warning: { id: "warning", color: "list.warningForeground" },
  question: { id: "comment-unresolved", color: "list.warningForeground" },
  bell: { id: "bell-dot", color: "list.warningForeground" },
  waiting: { id: "circle-filled", color: "list.warningForeground" },
  person: { id: "person" },
  info: { id: "info" },
} satisfies Record<string, Icon>

export const muted = (id: string): Icon => ({ id, color: "disabledForeground" })

export const STATE_ICONS: Record<State, Icon> = {
  idle: { id: "circle-large-outline" },
  ready: { id: "checklist" },
  unverified: { id: "edit" },
  checking: ICONS.busy,
  failed: ICONS.failed,
  inconclusive: { id: "question", color: "list.warningForeground" },
  flagged: ICONS.warning,
  verified: { id: "pass-filled", color: GREEN },
  accepted: ICONS.person,
  stale: { id: "history" },
}

/** The shapes of media/grades. */
export const GRADE_ICONS: Record<Grade, Icon> = {
  tested: { id: "check", color: GREEN },
  weak: ICONS.warning,
  untested: { id: "close", color: "testing.iconFailed" },
  unmeasured: muted("dash"),
}

export const iconOf = ({ state, caveat }: { state: State; caveat?: Caveat | null }) =>
  state === "flagged" && caveat === "questions" ? ICONS.question : STATE_ICONS[state]
