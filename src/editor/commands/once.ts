import type { Command } from "../app"
import { targetIn } from "./target"

export const DOUBLE_CLICK_MS = 500

let lastClick = -Infinity

/** An answer takes its row or lens away, so the second half of a double click would land on the next one. */
function isSecondClick() {
  const sinceLast = performance.now() - lastClick
  lastClick = performance.now()
  return sinceLast < DOUBLE_CLICK_MS
}

/** Makes a double click on a command's button count as one. Keys and the palette name no target, and always count. */
export function oncePerClick(command: Command): Command {
  return "inWindow" in command
    ? {
        inWindow: (app, argument) =>
          targetIn(argument) && isSecondClick() ? undefined : command.inWindow(app, argument),
      }
    : { inProject: (call) => (call.target.project && isSecondClick() ? undefined : command.inProject(call)) }
}
