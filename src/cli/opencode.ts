import { realpath } from "node:fs/promises"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import { Option } from "commander"
import { inject, ownServer } from "../host/launch"
import { GENERATION_CHOICES, type GenerationChoice, requireOpencode } from "../host/program"

export interface OpencodeOptions {
  opencode: string
  opencodeVersion?: GenerationChoice
}

export const generationOption = () =>
  new Option("--opencode-version <generation>", "which OpenCode to start").choices(GENERATION_CHOICES).default("auto")

/** The OpenCode program, and the `flags` and environment that it needs to work in `root` with our plugin. */
export async function opencodeWithPlugin(program: string, root: string, choice?: GenerationChoice) {
  const { path: opencode, generation } = await requireOpencode({ program, generation: choice, cwd: process.cwd() })
  const url = pathToFileURL(join(dirname(await realpath(process.argv[1] ?? "")), "plugin")).href
  const config = inject({ generation, content: process.env.OPENCODE_CONFIG_CONTENT, url })
  return { opencode, generation, flags: ownServer(generation), env: { PWD: root, OPENCODE_CONFIG_CONTENT: config } }
}
