import { messageOf } from "../../base/errors"
import { readConfigText } from "../../core/config/file"
import { parseConfig } from "../../core/config/parse"
import type { Workspace } from "../../core/journal/workspace"
import { packsOn } from "../../protocol/packs"
import type { ToolArgs } from "../../protocol/tools"
import type { Pack, PackCall, PackTool } from "./pack"
import { PACKS } from "./registry"
import { watchManifests } from "./scripts/authorship"

/** The packs that were on when OpenCode started. The list of tools must not change during a session. */
export class Packs {
  private constructor(
    private readonly workspace: Workspace,
    private readonly packs: Pack[],
  ) {}

  static async load(workspace: Workspace) {
    // A config that cannot be read is reported by the gate, which refuses edits until it is mended.
    const text = await readConfigText(workspace.paths.config).catch(() => null)
    const names = packsOn(parseConfig(text).config?.packs ?? {})
    const loading = names.map((name) => PACKS[name]())
    const packs = (await Promise.all(loading)).map((module) => module.default)
    return new Packs(workspace, packs)
  }

  get tools(): [name: string, tool: PackTool][] {
    return this.packs.flatMap(({ tools }) => Object.entries(tools))
  }

  run(tool: PackTool, args: Record<string, unknown>, call: Omit<PackCall, "workspace">) {
    return tool.run(args, { ...call, workspace: this.workspace })
  }

  async notesForPreflight(args: ToolArgs<"parallax_preflight">, session: string): Promise<string[]> {
    const notes = await Promise.all(
      this.packs.map(async (pack) =>
        pack.atPreflight?.(this.workspace, args, session).catch((error: unknown) => `Note: ${messageOf(error)}`),
      ),
    )
    return notes.flatMap((note) => note || [])
  }

  async rewriteRead(file: string, shown: string) {
    for (const pack of this.packs) shown = (await pack.atRead?.(this.workspace, file, shown)) ?? shown
    return shown
  }

  /** Returns what to call when the write has ended. It watches with the scripts pack off too, which may be on tomorrow. */
  beforeWrite() {
    return watchManifests(this.workspace)
  }
}
