import type { Engine } from "../engine/engine"
import { headlessOpencode, opencodeFailure, type OpencodeOptions } from "./opencode"
import { interrupted } from "./output"

/** Runs an OpenCode for as long as the debate lasts, in the debate's own session if that still exists. */
export async function resumeInOpencode(engine: Engine, id: string, options: OpencodeOptions) {
  const run = await headlessOpencode(engine.root, options)
  const { session } = (await engine.debates.store.read(id)).setup
  const signal = interrupted()
  const resume = (flags: { session: string } | { title: string }) =>
    run({ message: ["debate-resume", id], flags, env: { PARALLAX_DEBATE_QUIET: "1" }, signal })
  let stderr = ""
  await engine.debates.whileStarting(id, async () => {
    stderr = await resume({ session })
    if (/session not found/i.test(stderr)) stderr = await resume({ title: `Debate ${id}` })
    return false
  })
  const { status } = await engine.debates.get(id)
  if (status === "interrupted" && !signal.aborted)
    throw opencodeFailure("OpenCode ended before the debate did.", stderr)
}
