import { pathToFileURL } from "node:url"
import { Option } from "commander"
import { inject, ownServer } from "../opencode/program/launch"
import { GENERATION_CHOICES, type GenerationChoice, requireOpencode } from "../opencode/program/program"
import { pluginFolder } from "./plugin-folder"

export interface OpencodeOptions {
  opencode: string
  opencodeVersion?: GenerationChoice
}

export const OPENCODE_OPTION = ["--opencode <path>", "the OpenCode program", "opencode"] as const

export const generationOption = () =>
  new Option("--opencode-version <generation>", "which OpenCode to start").choices(GENERATION_CHOICES).default("auto")

/** The OpenCode program, and the arguments and environment for one `run` in `root` with our plugin. */
export async function opencodeWithPlugin(program: string, root: string, choice?: GenerationChoice) {
  const { path: opencode, generation } = await requireOpencode({ program, generation: choice, cwd: process.cwd() })
  const url = pathToFileURL(await pluginFolder()).href
  const config = inject({ generation, content: process.env.OPENCODE_CONFIG_CONTENT, url })
  const env = { PWD: root, OPENCODE_CONFIG_CONTENT: config, ...(generation === "v2" && { PARALLAX_SINGLE_RUN: "1" }) }

  /** The further arguments, environment and standard input with which `run` carries out one of our slash commands. */
  function command(name: string, ...words: string[]) {
    if (generation === "v1") return { args: ["--command", name, ...words], env: {}, input: "" }
    // OpenCode 2's `run` takes no command. The plugin runs the message as one, since the environment names it too.
    const input = [`/${name}`, ...words].join(" ")
    // The request lasts as long as the command, and its client would give up after five minutes.
    return { args: [], env: { PARALLAX_COMMAND: input, BUN_CONFIG_HTTP_IDLE_TIMEOUT: "0" }, input }
  }
  return { opencode, run: ["run", ...ownServer(generation)], env, command }
}
