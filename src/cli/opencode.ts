import { realpath } from "node:fs/promises"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import { applyEdits, modify } from "jsonc-parser"
import { requireOpencode } from "../host/program"

/** The OpenCode program, and what its environment needs to work in `root` with our plugin. */
export async function opencodeWithPlugin(program: string, root: string) {
  const { path: opencode } = await requireOpencode({ program, cwd: process.cwd() })
  const plugin = pathToFileURL(join(dirname(await realpath(process.argv[1] ?? "")), "plugin")).href
  const config = process.env.OPENCODE_CONFIG_CONTENT?.trim() || "{}"
  const withPlugin = applyEdits(config, modify(config, ["plugin", -1], plugin, {}))
  return { opencode, env: { PWD: root, OPENCODE_CONFIG_CONTENT: withPlugin } }
}
