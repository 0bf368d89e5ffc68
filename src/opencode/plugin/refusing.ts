import { messageOf } from "../../base/errors"
import { register } from "./agents"
import type { Hooks, PluginInput } from "./opencode"
import { Sessions } from "./sessions"
import { targetsOf } from "./tool-effects"

/** The hooks of a plugin that could not start. OpenCode skips one that throws, and would edit ungated without a word. */
export function refusing({ client }: PluginInput, error: unknown): Hooks {
  const sessions = new Sessions(client)
  return {
    config: register,
    async "tool.execute.before"({ tool, sessionID }, { args }) {
      if (targetsOf(tool, args) === null || !(await sessions.actorOf(sessionID)).gated) return
      throw new Error(`Parallax could not start, so edits are refused: ${messageOf(error)}`)
    },
  }
}
