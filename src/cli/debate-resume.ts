import { execa } from "execa"
import type { Engine } from "../engine/engine"
import { ParallaxError } from "../engine/errors"
import { type OpencodeOptions, opencodeWithPlugin } from "./opencode"
import { interrupted } from "./output"

/** Only OpenCode can call the models, so one is started with our plugin for as long as the debate runs. */
export async function resumeInOpencode(engine: Engine, id: string, options: OpencodeOptions) {
  const { opencode, generation, flags, env } = await opencodeWithPlugin(options.opencode, engine.root, options.opencodeVersion)
  const before = await engine.debates.store.read(id)
  const cancelSignal = interrupted()
  // OpenCode 2's `run` takes no command. The plugin runs the message as one, since the environment names it too.
  const typed = `/debate-resume ${id}`
  // Its client would give up on a request after five minutes, and this one lasts as long as the debate.
  const asTyped = { PARALLAX_COMMAND: typed, BUN_CONFIG_HTTP_IDLE_TIMEOUT: "0" }
  const isTyped = generation === "v2"
  const run = (session: string[]) =>
    execa(opencode, ["run", ...flags, ...session, ...(isTyped ? [] : ["--command", "debate-resume", id])], {
      cwd: engine.root,
      env: { ...env, PARALLAX_DEBATE_QUIET: "1", ...(isTyped && asTyped) },
      input: isTyped ? typed : "",
      cancelSignal,
      reject: false,
    })
  let { stderr } = await run(["--session", before.setup.session])
  if (/session not found/i.test(stderr)) ({ stderr } = await run(["--title", `Debate ${id}`]))
  const { status } = await engine.debates.get(id)
  if (status === "interrupted" && !cancelSignal.aborted)
    throw new ParallaxError(`OpenCode ended before the debate did. ${stderr.trim().slice(-1000)}`, "UNAVAILABLE")
}
