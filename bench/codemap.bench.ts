// Indexes the TypeScript sources of Zod, which its package ships, and then again after one edit.
import assert from "node:assert/strict"
import { appendFileSync, cpSync, readFileSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { Engine } from "../src/engine/engine"
import { CodeMap } from "../src/features/packs/codemap/code-map"
import { makeProject, tempDir } from "../test/support/project"
import { median, timed } from "./timing"

const SOURCE = "node_modules/zod"
const EDITED = "src/v4/core/util.ts"
const ROUNDS = 9

export default async function measureCodeMap() {
  process.env.PARALLAX_HOME = tempDir("parallax-home-")
  const project = makeProject()
  for (const path of ["src", "package.json"]) cpSync(`${SOURCE}/${path}`, project.path(path), { recursive: true })
  project.commit()
  // Files that were written in the last seconds are looked at twice, by git and by snapshots.
  await sleep(3000)
  const openMap = async () => CodeMap.of((await Engine.open(project.root)).workspace)

  const map = await openMap()
  let report
  const first = await timed(async () => (report = await map.index()))
  assert.deepEqual(report.problems, [])

  let edits = 0
  async function afterEdits(work) {
    const times = []
    for (let round = 0; round < ROUNDS; round++) {
      appendFileSync(project.path(EDITED), `export function added${++edits}() {}\n`)
      times.push(await timed(work))
    }
    return median(times)
  }
  const reindex = async (one) => assert.equal((await one.index()).indexed, 1)
  const again = await afterEdits(() => reindex(map))
  const fromDisk = await afterEdits(async () => reindex(await openMap()))
  const answer = await afterEdits(async () => assert.equal((await map.query(`added${edits}`))[0].file, EDITED))

  console.log(`An edit and then a query, which resolves every import anew: ${answer.toFixed(0)} ms\n`)

  const { version } = JSON.parse(readFileSync(`${SOURCE}/package.json`, "utf8"))
  const row = (measure, ms) => ({
    measure,
    value: `${(ms / first).toFixed(3)} (${ms.toFixed(0)} / ${first.toFixed(0)} ms)`,
    target: "at most 0.05",
    met: ms <= first / 20,
  })
  return [
    row(`Zod ${version}, ${report.files} files: index after one edit / first index`, again),
    row("The same in a new engine, which reads the index from disk", fromDisk),
  ]
}
