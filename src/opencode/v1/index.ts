import type { StartPlugin } from "../plugin/opencode"
import { eventOf } from "./events"
import { closedFolders, OpenCode1 } from "./host"
import { asOnlyEngine } from "./one-engine"

/** OpenCode 1's entry point, for one folder. Its hooks are the plugin's own, but for the events. */
export const serverFor = (start: StartPlugin) =>
  asOnlyEngine(async ({ client, directory, worktree }, options) => {
    const hooks = await start({ host: new OpenCode1(client), directory, worktree }, options)
    const { onEvent, shellProgram: _inConfig, ...same } = hooks
    return {
      ...same,
      async dispose() {
        await hooks.dispose?.()
        closedFolders.emit(directory)
      },
      async event({ event }) {
        const translated = eventOf(event)
        if (translated) await onEvent?.(translated)
      },
    }
  })
