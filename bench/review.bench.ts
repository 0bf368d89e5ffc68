import assert from "node:assert/strict"
import { monitorEventLoopDelay } from "node:perf_hooks"
import { setTimeout as sleep } from "node:timers/promises"
import { execa } from "execa"
import { Engine } from "../src/engine/engine"
import { CLI } from "../test/support/cli"
import { startReview } from "../test/support/review"
import { median, timed } from "./timing"

const FILES = 500
const LINES = 200
const UNDONE_FILES = 2000
const ROUNDS = 9

const source = (file, lines, isEdited) =>
  Array.from({ length: lines }, (_, line) =>
    isEdited(line)
      ? `  const edited${line} = compute(${file}, ${line})\n`
      : `  const value${line} = read(${file}) + ${line}\n`,
  ).join("")
const files = (count, lines, isEdited) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, file) => [`src/${file % 25}/file${file}.js`, source(file, lines, isEdited)]),
  )

async function listing() {
  const { project, agent, review } = await startReview(files(FILES, LINES, () => false))
  await agent.shell(files(FILES, LINES, (line) => line % 70 === 20))
  await agent.endTurn()
  // Files that were written in the last seconds are looked at twice, by git and by snapshots.
  await sleep(3000)
  const list = async (reviewer) => {
    const listed = (await reviewer.look()).review.files
    assert.equal(listed.flatMap(({ hunks }) => hunks).length, 3 * FILES)
  }
  await list(review)
  const times = { git: [], first: [], again: [] }
  for (let round = 0; round < ROUNDS; round++) {
    times.git.push(await timed(() => execa("git", ["diff"], { cwd: project.root, encoding: "buffer" })))
    times.first.push(await timed(async () => list((await Engine.open(project.root)).review)))
    times.again.push(await timed(() => list(review)))
  }
  const git = median(times.git)
  const row = (measure, ms) => ({
    measure,
    value: `${(ms / git).toFixed(2)} (${ms.toFixed(0)} / ${git.toFixed(0)} ms)`,
    target: "at most 3",
    met: ms <= 3 * git,
  })
  return [
    row(`${FILES} files with their hunks, new engine / git diff`, median(times.first)),
    row("The same at a refresh / git diff", median(times.again)),
  ]
}

/** One file is too large to diff, and the other is just small enough, with every other line changed. */
async function longestPause() {
  const versions = (isEdited) => ({ "huge.js": source(0, 400_000, isEdited), "large.js": source(0, 25_000, isEdited) })
  const { agent, list } = await startReview(versions(() => false))
  await agent.shell(versions((line) => line % 2 === 1))
  const delays = monitorEventLoopDelay({ resolution: 1 })
  delays.enable()
  const listed = await list()
  await sleep(10)
  delays.disable()
  assert.deepEqual(
    listed.map(({ opaque }) => opaque),
    ["too large", null],
  )
  const ms = delays.max / 1e6
  return {
    measure: "Longest pause over a 15 MB and a 1 MB file",
    value: `${ms.toFixed(0)} ms`,
    target: "at most 250 ms",
    met: ms <= 250,
  }
}

async function longUndo() {
  const { project, agent } = await startReview(files(UNDONE_FILES, 20, () => false))
  await agent.shell(files(UNDONE_FILES, 20, (line) => line === 10))
  await agent.endTurn()
  const heard = [performance.now()]
  const undo = execa(process.execPath, [CLI, "undo", "--yes"], { cwd: project.root, all: true })
  undo.all.on("data", () => heard.push(performance.now()))
  await undo
  assert.equal(project.git("status", "--porcelain"), "")
  const silence = Math.max(...heard.slice(1).map((at, index) => at - heard[index]))
  return {
    measure: `Longest silence of \`parallax undo\` over ${UNDONE_FILES} files`,
    value: `${(silence / 1000).toFixed(1)} s of ${((heard.at(-1) - heard[0]) / 1000).toFixed(1)} s`,
    target: "at most 3 s",
    met: silence <= 3000,
  }
}

export default async () => [...(await listing()), await longestPause(), await longUndo()]
