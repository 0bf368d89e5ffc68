import { pathToFileURL } from "node:url"
import { Option } from "commander"
import { execa } from "execa"
import { ParallaxError } from "../base/errors"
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

interface Run {
  /** What the agent is told, or one of our slash commands and its argument. */
  message: string | [command: string, argument: string]
  flags: { session?: string; title?: string; agent?: string; model?: string }
  env?: Record<string, string>
  signal: AbortSignal
}

/**
 * Only OpenCode can call the models. This finds it, and returns a function that starts `opencode run` in `root` with
 * our plugin, and resolves to its standard error once it has ended.
 */
export async function headlessOpencode(root: string, options: OpencodeOptions) {
  const search = { program: options.opencode, generation: options.opencodeVersion, cwd: process.cwd() }
  const { path, generation } = await requireOpencode(search)
  const url = pathToFileURL(await pluginFolder()).href
  const config = inject({ generation, content: process.env.OPENCODE_CONFIG_CONTENT, url })
  const ours = { PWD: root, OPENCODE_CONFIG_CONTENT: config, ...(generation === "v2" && { PARALLAX_SINGLE_RUN: "1" }) }

  function deliveryOf(message: Run["message"]) {
    if (typeof message === "string") return { args: [], input: message }
    if (generation === "v1") return { args: ["--command", ...message], input: "" }
    // OpenCode 2's `run` takes no command. The plugin runs the message as one, since the environment names it too.
    const input = `/${message.join(" ")}`
    // The request lasts as long as the command, and its client would give up after five minutes.
    return { args: [], input, env: { PARALLAX_COMMAND: input, BUN_CONFIG_HTTP_IDLE_TIMEOUT: "0" } }
  }

  return async function run({ message, flags, env, signal }: Run): Promise<string> {
    const delivery = deliveryOf(message)
    const given = Object.entries(flags).flatMap(([name, value]) => (value ? [`--${name}`, value] : []))
    const { stderr } = await execa(path, ["run", ...ownServer(generation), ...given, ...delivery.args], {
      cwd: root,
      env: { ...ours, ...delivery.env, ...env },
      input: delivery.input,
      stdout: "ignore",
      cancelSignal: signal,
      reject: false,
    })
    return stderr
  }
}

export const opencodeFailure = (message: string, stderr: string) =>
  new ParallaxError(`${message} ${stderr.trim().slice(-1000)}`, "UNAVAILABLE")
