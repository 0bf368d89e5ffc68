// The wait for a verdict, in plain runs of a long suite. PARALLAX_RUNNERS=pytest,Go,busy picks some of the runners.
import assert from "node:assert/strict"
import { execa } from "execa"
import { waitForGrades } from "../src/core/verify/grading/background"
import { Engine } from "../src/engine/engine"
import { agentIn } from "../test/support/engine"
import { BUSY, longSuite, SUITES } from "../test/support/long-suites"
import { makeProject } from "../test/support/project"
import { ratioRow, timed } from "./timing"

const RUNNERS = { ...SUITES, busy: BUSY }
const SUITE_MS = 15_000
const LONGEST_GRADING_MS = 300_000

async function measure(name, runner) {
  const { files, fixWithTest, fixAlone, breakTests } = longSuite(runner, SUITE_MS)
  const project = makeProject(files)
  await runner.prepare?.(project)
  project.commit("Install")
  const runPlain = () => execa(runner.command, { cwd: project.root, shell: true })
  await runPlain()
  const plainMs = await timed(runPlain)

  const engine = await Engine.open(project.root, { gradesInBackground: true, runsAhead: true })
  const agent = agentIn(project, engine.agents)
  const { env } = process
  const rows = []
  const add = (what, ms, most) => rows.push(ratioRow(`${name}: ${what}`, ms, plainMs, most))

  /** From the preflight to the verdict. */
  async function change(edit, expected) {
    await agent.startTurn()
    return timed(async () => {
      await agent.preflight()
      await agent.edit(edit)
      assert.match(await agent.verify(), expected)
    })
  }
  async function finish(message) {
    const closeMs = await timed(() => agent.close())
    await agent.endTurn()
    const gradingMs = await timed(() => waitForGrades(engine.workspace, LONGEST_GRADING_MS))
    project.commit(message)
    return { closeMs, gradingMs }
  }
  const verifyAndAttest = () =>
    timed(async () => {
      await engine.verify({ env })
      const { ok, reason } = await engine.attestations.attest({ env, base: "main" })
      assert.ok(ok, reason)
    })
  const proven = /1 new test fails on the old code[^]*State: verified/

  try {
    add("a workspace's first fix with a test", await change(fixWithTest(1), proven), 2.5)
    await finish("Fix 1")

    const aloneMs = await change(fixAlone(2), /State: verified/)
    const { closeMs, gradingMs } = await finish("Fix 2")
    add("code alone, with grading on", aloneMs + closeMs, 1.3)
    add("the same, until its lines are graded", aloneMs + closeMs + gradingMs)

    add("only docs", await change({ "README.md": "# The shop\n" }, /State: verified/), 0.2)
    await finish("Docs")

    project.git("checkout", "-q", "-b", "fix")
    add("a fix with a test", await change(fixWithTest(4), proven), 1.5)
    await finish("Fix 4")
    assert.ok((await engine.attestations.attest({ env, base: "main" })).ok)

    project.git("commit", "-q", "--amend", "-m", "Add the fee to large numbers")
    add("a reworded commit", await verifyAndAttest(), 0.2)

    project.git("checkout", "-q", "main")
    project.write({ "README.md": "# Our shop\n" })
    project.commit("Docs again")
    project.git("checkout", "-q", "fix")
    project.git("rebase", "-q", "main")
    add("a rebase over docs", await verifyAndAttest(), 0.2)

    add("a nearby test breaks", await change(breakTests(3), /State: failed/), 0.3)
  } finally {
    await engine.dispose()
  }
  return rows
}

export default async function measureWaiting() {
  const rows = []
  for (const name of process.env.PARALLAX_RUNNERS?.split(",") ?? Object.keys(RUNNERS))
    rows.push(...(await measure(name, RUNNERS[name])))
  return rows
}
