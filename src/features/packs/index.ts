import { messageOf } from "../../base/errors"
import { parseConfig } from "../../core/config/parse"
import type { Workspace } from "../../core/journal/workspace"
import { configInForce } from "../../core/tracking/config-in-force"
import { packsOn } from "../../protocol/packs"
import type { ToolArgs } from "../../protocol/tools"
import type { Pack, PackCall, PackTool } from "./pack"
import { PACKS } from "./registry"
import { watchManifests } from "./scripts/authorship"

/** A pack's tool as an agent gets it, with the workspace out of reach. */
export interface AgentTool extends Omit<PackTool, "run"> {
  run(args: Record<string, unknown>, call: Omit<PackCall, "workspace">): Promise<string>
}

export type Packs = Awaited<ReturnType<typeof openPacks>>

/** The packs that are on at this moment. The list of tools must not change during a session, so call it once. */
export async function openPacks(workspace: Workspace) {
  // A config that cannot be read is reported by the gate, which refuses edits until it is mended.
  const text = await configInForce(workspace).catch(() => null)
  const names = packsOn(parseConfig(text).config?.packs ?? {})
  const packs: Pack[] = await Promise.all(names.map(async (name) => (await PACKS[name]()).default))
  const tools = packs.flatMap((pack) => Object.entries(pack.tools))
  return {
    tools: tools.map(([name, tool]): [name: string, tool: AgentTool] => [
      name,
      { ...tool, run: (args, call) => tool.run(args, { ...call, workspace }) },
    ]),

    async notesForPreflight(args: ToolArgs<"parallax_preflight">, session: string): Promise<string[]> {
      const notes = await Promise.all(
        packs.map(async (pack) =>
          pack.atPreflight?.(workspace, args, session).catch((error: unknown) => `Note: ${messageOf(error)}`),
        ),
      )
      return notes.flatMap((note) => note || [])
    },

    async rewriteRead(file: string, shown: string) {
      for (const pack of packs) shown = (await pack.atRead?.(workspace, file, shown)) ?? shown
      return shown
    },

    /** Returns what to call when the write has ended. It watches with the scripts pack off too, which may be on tomorrow. */
    beforeWrite: () => watchManifests(workspace),
  }
}
