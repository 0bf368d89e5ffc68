import assert from "node:assert/strict"
import { Engine } from "../../src/engine/engine"
import { adder, FIXED, quickConfig } from "./adder"
import { startWork } from "./engine"

export const NOTES = ["notes", "--ref", "parallax"]

export async function attesting(project, given = undefined) {
  const engine = given ?? (await Engine.open(project.root))
  const { env } = process
  const progress = []
  const attest = (asked = {}) =>
    engine.attestations.attest({ env, onProgress: (text) => progress.push(text), ...asked })
  return {
    progress,
    attest,
    gate: (asked = {}) => engine.attestations.gate({ env, ...asked }),
    verify: () => engine.verify({ env }),
    id: (revision = "HEAD") => project.git("rev-parse", revision),
    note: (revision = "HEAD") => project.git(...NOTES, "show", revision),
    setNote: (text, revision = "HEAD") => project.git(...NOTES, "add", "-f", "-m", text, revision),
    async attested(asked = {}) {
      const { ok, reason, statement } = await attest(asked)
      assert.ok(ok, reason)
      return statement.predicate
    },
  }
}

/** The adder, with an agent whose `change` is a whole turn with a check. */
export async function openAdder(files = {}) {
  const work = await startWork(adder({ ...quickConfig(), ...files }))
  const { agent, project, engine } = work
  await agent.endTurn()
  async function change(edits = { "src/add.js": FIXED }, preflight = {}) {
    await agent.startTurn()
    await agent.preflight(preflight)
    await agent.edit(edits)
    await agent.verify()
    await agent.close((await work.state()) === "verified" ? "full" : "partial")
    await agent.endTurn()
  }
  return { ...work, ...(await attesting(project, engine)), change }
}

export async function refused(answer, reason) {
  const result = await answer
  assert.equal(result.ok, false, result.reason)
  assert.match(result.reason, reason)
  return result
}

export const standings = ({ commits }) => commits.map(({ standing }) => standing)
