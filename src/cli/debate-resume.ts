import { execa } from "execa"
import type { Engine } from "../engine/engine"
import { ParallaxError } from "../engine/errors"
import { opencodeWithPlugin } from "./opencode"
import { interrupted } from "./output"

/** Only OpenCode can call the models, so one is started with our plugin for as long as the debate runs. */
export async function resumeInOpencode(engine: Engine, id: string, program: string) {
  const { opencode, env } = await opencodeWithPlugin(program, engine.root)
  const before = await engine.debates.store.read(id)
  const cancelSignal = interrupted()
  const run = (session: string[]) =>
    execa(opencode, ["run", ...session, "--command", "debate-resume", id], {
      cwd: engine.root,
      env: { ...env, PARALLAX_DEBATE_QUIET: "1" },
      stdin: "ignore",
      cancelSignal,
      reject: false,
    })
  let { stderr } = await run(["--session", before.setup.session])
  if (/session not found/i.test(stderr)) ({ stderr } = await run(["--title", `Debate ${id}`]))
  const { status } = await engine.debates.get(id)
  if (status === "interrupted" && !cancelSignal.aborted)
    throw new ParallaxError(`OpenCode ended before the debate did. ${stderr.trim().slice(-1000)}`, "UNAVAILABLE")
}
