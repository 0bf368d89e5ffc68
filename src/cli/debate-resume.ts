import { realpath } from "node:fs/promises"
import { dirname, join } from "node:path"
import { pathToFileURL } from "node:url"
import { execa } from "execa"
import { applyEdits, modify } from "jsonc-parser"
import which from "which"
import type { Engine } from "../engine/engine"
import { ParallaxError } from "../engine/errors"
import { interrupted } from "./output"

/** Only OpenCode can call the models, so one is started with our plugin for as long as the debate runs. */
export async function resumeInOpencode(engine: Engine, id: string, program: string) {
  const opencode = await which(program, { nothrow: true })
  if (!opencode) throw new ParallaxError(`OpenCode was not found as "${program}". Name it with --opencode <path>.`)
  const plugin = pathToFileURL(join(dirname(await realpath(process.argv[1] ?? "")), "plugin")).href
  const config = process.env.OPENCODE_CONFIG_CONTENT?.trim() || "{}"
  const withPlugin = applyEdits(config, modify(config, ["plugin", -1], plugin, {}))
  const before = await engine.debates.store.read(id)
  const cancelSignal = interrupted()
  const run = (session: string[]) =>
    execa(opencode, ["run", ...session, "--command", "debate-resume", id], {
      cwd: engine.root,
      env: {
        PWD: engine.root,
        OPENCODE_CONFIG_CONTENT: withPlugin,
        PARALLAX_DEBATE_QUIET: "1",
      },
      stdin: "ignore",
      cancelSignal,
      reject: false,
    })
  let { stderr } = await run(["--session", before.setup.session])
  if (/session not found/i.test(stderr)) ({ stderr } = await run(["--title", `Debate ${id}`]))
  const { status } = await engine.debates.get(id)
  if (status === "interrupted" && !cancelSignal.aborted)
    throw new ParallaxError(`OpenCode ended before the debate did. ${stderr.trim().slice(-1000)}`)
}
