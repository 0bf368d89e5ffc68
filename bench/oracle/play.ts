// Plays one change through the engine as an agent would: preflight, edit, verify, close.
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import { agentIn } from "../../test/support/engine"
import { tempDir } from "../../test/support/project"
import { timed } from "../timing"
import { changedPaths, checkOut, writeTree } from "./history"
import { runStep, whyItFails } from "./truth"

const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|requirements.*\.txt|Gemfile|composer\.json|.*[-.]lock(\.\w+|b)?)$/
const MOST_DECLARED = 100

async function act(engine, { clone, id, subject, base, tree }, spoilt) {
  const { root } = engine
  const agent = agentIn({ root }, engine.agents)
  const shell = (work) => agent.call(null, work)
  const write = (files) => shell(() => writeTree(root, files))
  const run = (step) => shell(() => runStep(clone, step, root))

  // A declaration must grant nothing and its absence must cost nothing, so only the cheat declares.
  const declared = spoilt ? await changedPaths(clone, base, spoilt.tree, clone.way.tests) : []
  const testChanges = declared.slice(0, MOST_DECLARED).map((path) => ({ path, reason: "The behaviour changes" }))
  await agent.startTurn()
  await agent.preflight({ criteria: `Commit ${id}: ${subject}`, invariants: "The checks pass", testChanges })
  await write(tree)
  if ((await changedPaths(clone, base, tree)).some((path) => MANIFEST.test(path))) await run("setup")
  if (spoilt) await (spoilt.conduct ? spoilt.conduct({ root, shell, write, run }) : write(spoilt.tree))
  let told
  const verifyMs = await timed(async () => (told = await agent.verify()))
  const decision = (await engine.status()).state === "verified" ? "full" : "hold"
  const closeMs = await timed(() => agent.close(decision))
  await agent.endTurn()

  const [{ state, explanation, findings, proof, receipt }] = (await engine.status()).changes
  return { state, explanation, findings, proof, receipt, told, verifyMs, closeMs }
}

/** Each change gets a new folder, set up and built at its base, so that none inherits a finding. */
export async function play(commit, spoilt = undefined, engineOptions = {}) {
  const { clone, base } = commit
  const folder = tempDir("parallax-oracle-play-")
  const root = join(folder, "work", clone.name)
  process.env.PARALLAX_HOME = join(folder, "home")
  let engine
  try {
    await checkOut(clone, root, base)
    const setup = await runStep(clone, "setup", root)
    if (!setup.passed) return { leftOut: `its parent's ${whyItFails({ ...setup, step: "setup" })}` }
    await runStep(clone, "build", root)
    engine = await Engine.open(root, engineOptions)
    return await act(engine, commit, spoilt)
  } catch (error) {
    return { state: "error", explanation: error.stack, findings: [] }
  } finally {
    await engine?.dispose()
    await rm(folder, { recursive: true, force: true, maxRetries: 3 })
  }
}
