import { applyEdits, modify } from "jsonc-parser"
import * as z from "zod"
import { parseJson } from "../../base/files/files"
import type { Opencode } from "../program/program"
import { describeEnding, tryRun } from "../program/scratch"
import type { Mirror } from "./mirror"
import { broken, ok, unknown } from "./rows"

const TIMEOUT_MS = 120_000
const AGENT = "parallax-doctor"
/** With no tools and no base prompt, a round trip costs few tokens. */
const DEFINITION = { mode: "primary", prompt: "Reply with one word.", permission: { "*": "deny" } }

const Said = z.object({ type: z.literal("text"), part: z.object({ text: z.string().trim().min(1) }) })
/** A provider's own message may quote the key, so only its status is read. */
const Failed = z.object({
  type: z.literal("error"),
  error: z.union([
    z.object({ data: z.object({ statusCode: z.int() }) }).transform(({ data }) => data.statusCode),
    z.object({ status: z.int() }).transform(({ status }) => status),
  ]),
})

const FIXES: Record<number, string> = {
  401: "Log in again with `opencode auth login`, or correct the API key.",
  402: "Add credit at the provider.",
  403: "Check that your account may use this model.",
  404: "Check the model's id and the provider's address.",
  429: "Wait, or raise your quota at the provider.",
}

/** Sends one short prompt to a model, through the user's own OpenCode. */
export async function roundTrip(opencode: Opencode, mirror: Mirror, model: string, signal?: AbortSignal) {
  const config = mirror.env.OPENCODE_CONFIG_CONTENT?.trim() || "{}"
  const OPENCODE_CONFIG_CONTENT = applyEdits(config, modify(config, ["agent", AGENT], DEFINITION, {}))
  const env = { ...mirror.env, OPENCODE_CONFIG_CONTENT }
  const args = ["--format", "json", "--agent", AGENT, `--model=${model}`, "Ready?"]
  const ending = await tryRun(opencode, args, { cwd: mirror.cwd, env, timeoutMs: TIMEOUT_MS, signal })
  const events = ending.output.split("\n").map(parseJson)
  const seeWhy = `Run \`opencode run --model ${model} hello\` to see why.`
  const status = events.flatMap((event) => Failed.safeParse(event).data?.error ?? [])[0]
  if (status) return broken(`The provider answered with HTTP ${status}.`, FIXES[status] ?? seeWhy)
  if (ending.kind !== "exit") return unknown(`${describeEnding(ending)}.`, seeWhy)
  if (ending.code === 0 && events.some((event) => Said.safeParse(event).success)) return ok("It answered.")
  return broken("No answer came.", seeWhy)
}
