import type { DebateView } from "../../protocol/debate-view"
import type { PlanView } from "../../protocol/horizon"
import type { OldTrace } from "../../protocol/imported"
import type { LedgerLine } from "../../protocol/receipts"
import type { Review } from "../../protocol/review"
import type { Status } from "../../protocol/status"
import type { TaskView } from "../../protocol/task"

/** What became of the OpenCode that this window started. `outdated` runs another Parallax version, which still gates. */
export type Gate = "not-running" | "starting" | "on" | "outdated" | "off"

/** An agent's edit that waits for the user: to approve it, or to save what they typed. */
export interface WaitingEdit {
  id: string
  kind: "edit" | "unsaved"
  paths: string[]
}

/** All that the surfaces know of one workspace folder. It is plain data, so what they show can be tested alone. */
export interface ProjectView {
  /** The folder's URI. */
  key: string
  name: string
  used: boolean
  /** Null until the first answer, and whenever the last attempt ended in `error`. */
  status: Status | null
  error: string | null
  review?: Review
  task?: TaskView
  questions?: WaitingEdit[]
  /** The permissions for which OpenCode shows a prompt of its own. */
  prompts?: string[]
  /** A run could not be confined, and nobody has allowed or refused that. */
  needsConsent?: boolean
  /** A file has changed and the engine has not yet said what that means, so nothing may look green. */
  inDoubt: boolean
  gate: Gate
  /** Newest first. */
  ledger: LedgerLine[]
  hasOlderReceipts: boolean
  oldTraces?: OldTrace[]
}

/** A folder with its runs, each kind newest first. */
export interface FolderView extends ProjectView {
  /** It is the one that the user last worked in. */
  isActive: boolean
  debates: DebateView[]
  plans: PlanView[]
}

/** One folder's debates, or its plans. */
export interface FolderRuns<Run> {
  key: string
  name: string
  /** Newest first. */
  runs: Run[]
  error: string | null
}

export const NO_CHANGE = "No change is in progress."
export const GATE_OFF =
  "OpenCode is running without the Parallax plugin, so its edits are not gated. " +
  "Where the npm registry is out of reach, OpenCode takes about 70 seconds to load plugins."
export const GATE_STARTING = "Waiting for OpenCode to load the Parallax plugin."
export const GATE_OUTDATED = "OpenCode is running another version of Parallax. Restart it to use this one."
