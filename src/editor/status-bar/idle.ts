// What the status bar says before the engine is loaded. The entry imports this, so it imports no more than words.
import { STATE_WORDS } from "../../protocol/status"
import type { Action } from "../commands/target"
import { STATE_ICONS } from "../icons"
import { NO_CHANGE } from "../workspace/view"
import type { Summary } from "./item"

export const START: Action = { command: "parallax.start", title: "Start OpenCode" }

const idle = (why: string, action: Action): Summary => ({
  icon: STATE_ICONS.idle.id,
  text: `Parallax: ${STATE_WORDS.idle}`,
  why,
  action,
})

/** For a window that has no project to speak of. */
export const summarizeNothing = (isTrusted: boolean) =>
  idle(`${isTrusted ? "Open a folder" : "Trust this workspace"} to use Parallax.`, {
    command: "parallax.showProtocol",
    title: "Show how",
  })

/** For a window in whose folders Parallax was never used. */
export const summarizeUnused = () => idle(NO_CHANGE, START)
