import { execa } from "execa"
import { ParallaxError } from "../base/errors"
import type { Engine } from "../engine/engine"
import { type OpencodeOptions, opencodeWithPlugin } from "./opencode"
import { interrupted } from "./output"

/** Only OpenCode can call the models, so one is started with our plugin for as long as the debate runs. */
export async function resumeInOpencode(engine: Engine, id: string, options: OpencodeOptions) {
  const launch = await opencodeWithPlugin(options.opencode, engine.root, options.opencodeVersion)
  const before = await engine.debates.store.read(id)
  const cancelSignal = interrupted()
  const { args, env, input } = launch.command("debate-resume", id)
  const run = (session: string[]) =>
    execa(launch.opencode, [...launch.run, ...session, ...args], {
      cwd: engine.root,
      env: { ...launch.env, ...env, PARALLAX_DEBATE_QUIET: "1" },
      input,
      cancelSignal,
      reject: false,
    })
  let { stderr } = await run(["--session", before.setup.session])
  if (/session not found/i.test(stderr)) ({ stderr } = await run(["--title", `Debate ${id}`]))
  const { status } = await engine.debates.get(id)
  if (status === "interrupted" && !cancelSignal.aborted)
    throw new ParallaxError(`OpenCode ended before the debate did. ${stderr.trim().slice(-1000)}`, "UNAVAILABLE")
}
