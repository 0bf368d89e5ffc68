import { messageOf } from "../../base/errors"
import { register } from "./agents"
import type { Hooks, Place } from "./opencode"
import { targetsOf } from "./tool-effects"

/** The hooks of a plugin that could not start. OpenCode skips one that throws, and would edit ungated without a word. */
export function refusing({ host: { sessions } }: Place, error: unknown): Hooks {
  return {
    config: register,
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (targetsOf(tool, args) === null || !(await sessions.actorOf(sessionID)).gated) return
      throw new Error(`Parallax could not start, so edits are refused: ${messageOf(error)}`)
    },
  }
}
