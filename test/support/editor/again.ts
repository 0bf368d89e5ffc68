// An action on a row that the editor is redrawing is refused, with a message that asks for another click.
import { setTimeout as sleep } from "node:timers/promises"
import { DOUBLE_CLICK_MS } from "../../../src/editor/commands/once"
import { LOST_TARGET } from "../../../src/editor/commands/target"

const MOST_REPEATS = 2
const REFUSAL_WAIT_MS = 15_000
const lastActionIn = new WeakMap()

/** Gives that other click, as a person would, while the test waits for the action's effect. */
export function againIfRefused(page, act) {
  const refusal = page.locator(".notification-toast", { hasText: LOST_TARGET })

  async function repeat(args) {
    for (let repeats = 0; repeats < MOST_REPEATS; repeats++) {
      await refusal.waitFor({ timeout: REFUSAL_WAIT_MS })
      if (lastActionIn.get(page) !== args) return
      await refusal.getByRole("button", { name: "Clear Notification", includeHidden: true }).dispatchEvent("click")
      await refusal.waitFor({ state: "detached" })
      await sleep(DOUBLE_CLICK_MS)
      await act(...args)
    }
  }
  return async (...args) => {
    lastActionIn.set(page, args)
    await act(...args)
    // Most often no refusal comes. If a repeat fails, so does the test's own wait.
    void repeat(args).catch(() => {})
  }
}
