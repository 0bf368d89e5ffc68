import { ParallaxError } from "../../base/errors"
import type { FileEdit } from "../../protocol/content"
import type { Citation } from "../../protocol/debate-view"
import type { Side } from "../../protocol/debate-webview"
import type { Selection } from "../../protocol/review"
import type { CommandId } from "../command-table"

export interface LaunchOptions {
  agent?: string
  args?: string[]
  /** The user has agreed to drop OPENCODE_PURE. */
  allowPlugins?: boolean
}

/** What a command acts on. Whatever it leaves out, the command asks for or takes from the newest change. */
export interface Target {
  /** A `ProjectView.key`. */
  project: string
  change?: string
  /** A session that parallax-opencode recorded. */
  oldSession?: string
  finding?: string
  /** The key of a row in the Protocol view. */
  row?: string
  /** A `TaskView.id`. */
  task?: string
  debate?: string
  answer?: { question: string; choice: string }
  side?: Side
  citation?: Citation
  plan?: string
  /** A feature or a milestone of the plan. */
  feature?: string
  attempt?: number
  /** A ledger line's offset. */
  receipt?: number
  edit?: FileEdit
  review?: {
    selections?: Selection[]
    checkpoint?: string
    reversal?: string
    comment?: string
    question?: string
    line?: { path: string; line: number }
  }
  location?: { file: string; line?: number }
  launch?: LaunchOptions
}

export const targetIn = (argument: unknown) => (argument as { target?: Target } | null | undefined)?.target

export const LOST_TARGET = "That was being redrawn as you clicked, so nothing was done. Click it again."

/** For a button that must act on its own item or on none. */
export function requireTarget<Part>(part: Part | undefined): Part {
  if (part === undefined) throw new ParallaxError(LOST_TARGET)
  return part
}

/** A command to run on a click, as data. */
export interface Action {
  command: CommandId
  title: string
}
