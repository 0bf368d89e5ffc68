// What Parallax's looks at the disk cost, against `git status` in the same repository.
import assert from "node:assert/strict"
import { setTimeout as sleep } from "node:timers/promises"
import { Engine } from "../src/engine/engine"
import { agentIn } from "../test/support/engine"
import { inWords, repositoryOf, SETTLE_MS, SIZES, timeGitStatus } from "./speed/repositories"
import { median, ratioRow, timed } from "./timing"

const ROUNDS = 15
const CHANGES = 7

async function warmEngine(project) {
  const engine = await Engine.open(project.root)
  await engine.begin()
  await sleep(SETTLE_MS)
  await engine.warmUp()
  return engine
}

async function snapshots(files) {
  const project = await repositoryOf(files)
  const { store } = (await warmEngine(project)).workspace
  const times = { git: [], unchanged: [], gitEdited: [], edited: [] }
  for (let round = 0; round < ROUNDS; round++) {
    const before = await store.snapshot()
    times.git.push(await timeGitStatus(project))
    times.unchanged.push(await timed(() => store.snapshot()))
    project.write({ "lib/0/0/module0.js": `exports.value = "round ${round}"\n` })
    times.edited.push(await timed(async () => assert.notEqual((await store.snapshot()).tree, before.tree)))
    times.gitEdited.push(await timeGitStatus(project))
  }
  return [
    ratioRow(`Snapshot of ${inWords(files)}, unchanged / git status`, median(times.unchanged), median(times.git), 1.2),
    ratioRow(`The same after one edit`, median(times.edited), median(times.gitEdited), 1.5),
  ]
}

/** Everything that the plugin asks of the engine in a turn with five edits and one shell command. */
async function change(project, engine, round) {
  const agent = agentIn(project, engine.agents, { session: `ses_${round}` })
  await agent.startTurn()
  await agent.preflight()
  for (let edit = 0; edit < 5; edit++) await agent.edit({ [`src/part${edit}.js`]: `exports.round = ${round}\n` })
  await agent.shell("true")
  await agent.verify()
  await agent.close()
  await agent.autoVerify()
  assert.ok((await agent.endTurn()).green)
}

async function wholeChange() {
  const [tiny, large] = [await repositoryOf(0), await repositoryOf(50_000)]
  const [tinyEngine, largeEngine] = [await warmEngine(tiny), await warmEngine(large)]
  const times = { tiny: [], large: [], git: [] }
  for (let round = 0; round < CHANGES; round++) {
    times.tiny.push(await timed(() => change(tiny, tinyEngine, round)))
    times.large.push(await timed(() => change(large, largeEngine, round)))
    times.git.push(await timeGitStatus(large))
  }
  const extra = median(times.large) - median(times.tiny)
  return ratioRow("A change in 50,000 files, beyond one in a tiny repository / git status", extra, median(times.git), 8)
}

export default async () => {
  const rows = []
  for (const files of SIZES) rows.push(...(await snapshots(files)))
  return [...rows, await wholeChange()]
}
