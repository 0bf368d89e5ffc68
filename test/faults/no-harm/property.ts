import assert from "node:assert/strict"
import fc from "fast-check"
import { SEED, TIMEOUT_MS, times } from "../length"
import { anyStep, noteWhatHappened, STEPS } from "./steps"
import { waysBack } from "./ways-back"
import { World } from "./world"

const SEQUENCES = { quick: 120, long: 10_000 }
/** Each share is a test file of its own, so that they run side by side. */
const SHARES = 2

async function play(steps, last) {
  const world = await World.create()
  try {
    let missing = []
    let waysTo
    for (const step of steps) {
      await STEPS[step.name](world, step)
      noteWhatHappened(world)
      const onDisk = world.linesOnDisk()
      missing = [...world.wanted].filter((line) => !onDisk.has(line))
      if (missing.length > 0) waysTo = await waysBack(world)
      for (const line of missing)
        assert.ok((await waysTo(line).next()).value, `No way back to ${line} after ${JSON.stringify(step)}`)
    }
    // A sequence can end after any step, so this holds the listed ways to their word everywhere.
    if (missing.length > 0) await bringBack(world, missing[last % missing.length], waysTo)
  } finally {
    world.remove()
  }
}

/** A command that refuses and writes nothing does not count as the one. */
async function bringBack(world, line, waysTo) {
  const refusals = []
  for await (const command of waysTo(line)) {
    const { files, leftAlone } = await command()
    refusals.push(...leftAlone)
    if (files.length > 0) break
  }
  assert.ok(world.linesOnDisk().has(line), `${line} did not come back: ${JSON.stringify(refusals)}`)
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
