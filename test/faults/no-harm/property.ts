import assert from "node:assert/strict"
import fc from "fast-check"
import { SEED, TIMEOUT_MS, times } from "../length"
import { anyStep, noteWhatHappened, STEPS } from "./steps"
import { waysBack } from "./ways-back"
import { World } from "./world"

const SEQUENCES = { quick: 120, long: 10_000 }
/** Each share is a test file of its own, so that they run side by side. */
const SHARES = 2

export async function play(steps, last) {
  const world = await World.create()
  try {
    let ways = new Map()
    for (const step of steps) {
      await STEPS[step.name](world, step)
      noteWhatHappened(world)
      const onDisk = world.linesOnDisk()
      const missing = [...world.wanted].filter((line) => !onDisk.has(line))
      ways = missing.length > 0 ? await waysBack(world, missing) : new Map()
      assert.deepEqual(
        missing.filter((line) => !ways.get(line)),
        [],
        `No way back after ${JSON.stringify(step)}`,
      )
    }
    // A sequence can end after any step, so this holds the listed ways to their word everywhere.
    const [line, command] = [...ways][last % ways.size] ?? []
    if (!command) return
    const { leftAlone } = await command()
    assert.ok(world.linesOnDisk().has(line), `${line} did not come back: ${JSON.stringify(leftAlone)}`)
  } finally {
    world.remove()
  }
}

export function describeShare(share) {
  const numRuns = times(SEQUENCES.quick, SEQUENCES.long) / SHARES
  const onPosix = process.platform === "win32" ? describe.skip : describe
  onPosix(`whatever the user, the agent, git and the disk do (share ${share} of ${SHARES})`, function () {
    this.timeout(TIMEOUT_MS)
    it(`every line of the user's is on disk or one listed command away, in ${Math.ceil(numRuns)} sequences`, () => {
      const sequence = fc.array(anyStep, { minLength: 2, maxLength: 10, size: "max" })
      const options = { seed: SEED * SHARES + share, numRuns: Math.ceil(numRuns), includeErrorInReport: true }
      return fc.assert(fc.asyncProperty(sequence, fc.nat(7), play), options)
    })
  })
}
