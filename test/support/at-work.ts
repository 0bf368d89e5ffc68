// A shop whose `total(5, 3)` should be 15, for tests that lay out its surroundings in ways of their own.
import { startWork } from "./engine"

export const total = (formula = "price * count") => `exports.total = (price, count) => ${formula}\n`
export const BROKEN = total("price + count")
export const TIDIED = total("count * price")

export const testOfTotal = (from = "../src/shop", options = "{}") => `const assert = require("node:assert")
const { test } = require("node:test")
const { total } = require("${from}")

test("multiplies", ${options}, () => assert.strictEqual(total(5, 3), 15))
`

export const checkedBy = (command = "node --test") => ({ ".parallax/config.json": { checks: [{ command }] } })

/** An agent that has made its preflight. `verify` gives the state, and what the agent is told. */
export async function atWork(files, { env = {}, prepare = undefined, ...options } = {}) {
  const work = await startWork(files, options)
  if (prepare) await work.betweenTurns(() => prepare(work.project))
  await work.agent.preflight()
  async function verify(edits = {}) {
    await work.agent.edit(edits)
    const told = await work.agent.verify({ env: { ...process.env, CI: undefined, ...env } })
    return { state: await work.state(), told }
  }
  async function expect(state, edits = {}, says = /./) {
    const result = await verify(edits)
    if (result.state !== state || !says.test(result.told))
      throw new Error(`Expected ${state}, saying ${says}. It is ${result.state}:\n${result.told}`)
  }
  return { ...work, expect }
}
