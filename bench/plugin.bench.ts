// What the plugin adds inside the real OpenCode: time at its start, time in each edit, and bytes for the model.
import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { sumBy } from "es-toolkit"
import { Engine } from "../src/engine/engine"
import { serveEngine } from "../src/link/server"
import { adder, FIXED } from "../test/support/adder"
import "../test/support/engine"
import { makeHome, PLUGIN_DIR } from "../test/support/opencode"
import { tempDir } from "../test/support/project"
import { preflight, receipt, startOpencode, verify, write } from "../test/support/sessions"
import { until } from "../test/support/wait"
import { predecessor } from "./speed/predecessor"
import { inWords, repositoryOf, SIZES } from "./speed/repositories"
import { median, ratioRow } from "./timing"

const STARTS = 5
const EDITS = 20
const STOPWATCH = fileURLToPath(new URL("speed/stopwatch.mjs", import.meta.url))
const OURS = join(PLUGIN_DIR, "index.js")

function clocked(plugin) {
  const log = join(tempDir(), "times.jsonl")
  const times = () =>
    readFileSync(log, "utf8")
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line))
  return { plugins: [[STOPWATCH, { plugin: pathToFileURL(plugin).href, log }]], times }
}

const atStart = ({ what }) => what === "load" || what === "config"
const total = (times, unit = "ms") => sumBy(times, (time) => time[unit])

/** Starts OpenCode again and again in one home, whose caches are warm from the second start on. */
async function inEachStart(plugin, measure) {
  const home = makeHome()
  const figures = []
  for (let start = 0; start <= STARTS; start++) {
    const { plugins, times } = clocked(plugin)
    const opencode = await startOpencode({ home, plugins })
    figures.push(await measure(opencode, times).finally(opencode.stop))
  }
  return { first: figures[0], later: figures.slice(1) }
}

async function startTime(opencode, times) {
  await opencode.open(adder())
  return total(times().filter(atStart))
}

/**
 * All that OpenCode waits for, from our import to the end of the first gated edit, less the same in a second project,
 * for which everything has been loaded. So code that loads late counts as much as code that loads at the start.
 */
async function loadingTime(opencode, times) {
  async function firstEdit() {
    const session = await opencode.open(adder())
    await session.turn([[preflight()], [write("src/add.js", FIXED)]])
    assert.equal(session.project.read("src/add.js"), FIXED)
    await opencode.reset()
    // The project before this one may close meanwhile, and no edit waits for that.
    const hooks = times().filter(({ what }) => what !== "dispose")
    const own = hooks.slice(hooks.findLastIndex(({ what }) => what === "load"))
    return own.slice(0, own.findLastIndex(({ what }) => what === "tool.execute.after") + 1)
  }
  const [cold, warm] = [await firstEdit(), await firstEdit()]
  return {
    start: total(cold.filter(atStart)),
    loading: total(cold) - total(warm),
    cpu: total(cold, "cpuMs") - total(warm, "cpuMs"),
  }
}

export async function loadRows() {
  const theirs = await inEachStart(await predecessor(), startTime)
  const { first, later } = await inEachStart(OURS, loadingTime)
  const loading = median(later.map((one) => one.loading))
  const measure = "Loading that the first gated edit waits for, the start included"
  return [
    { measure, value: `${loading.toFixed(0)} ms`, target: "at most 200 ms", met: loading <= 200 },
    ratioRow("Of that, what OpenCode's thread spends on the processor", median(later.map((one) => one.cpu)), loading),
    ratioRow("The same wait in the first start of a new build / in later ones", first.loading, loading),
    ratioRow(
      "Added to OpenCode's start / by parallax-opencode 0.7.4",
      median(later.map((one) => one.start)),
      median(theirs.later),
    ),
  ]
}

const edits = (name) => Array.from({ length: EDITS }, (_, n) => [write(`src/${name}${n}.js`, `exports.n = ${n}\n`)])
const stepsOf = (requests) =>
  requests.slice(-EDITS - 1).flatMap(({ at }, n, all) => (all[n + 1] ? [[at, all[n + 1].at]] : []))

async function addedToAnEdit(plain, gated, times, files) {
  const project = await repositoryOf(files)
  const alone = await plain.open({}, { project, agent: "build" })
  await alone.turn(edits("plain"))
  const step = median(stepsOf(alone.requests()).map(([from, to]) => to - from))

  const engine = await Engine.open(project.root)
  await engine.begin()
  const link = await serveEngine(engine, { name: "bench", onPeersChanged() {}, log() {} })
  const session = await gated.open({}, { project })
  await until(() => link.peers().length > 0)
  await session.turn([[preflight()], ...edits("gated"), [receipt("hold")]])
  assert.equal((await engine.status()).changes[0].files.length, EDITS)
  const hooks = times()
  const inHooks = ([from, to]) => hooks.reduce((sum, { at, ms }) => (at > from && at <= to ? sum + ms : sum), 0)
  const added = median(stepsOf(session.requests().slice(0, -1)).map(inHooks))
  await Promise.all([plain.reset(), gated.reset()]).then(link.dispose)
  return ratioRow(`Added to an edit in ${inWords(files)} / OpenCode's own step`, added, step, 0.1)
}

/** All that the model is sent beyond the user's words and the result of OpenCode's own `write`. */
async function addedBytes(gated) {
  const session = await gated.open(adder())
  const results = await session.turn([[preflight()], [write("src/add.js", FIXED)], [verify], [receipt()]])
  assert.equal((await session.trace()).state, "verified")
  const sent =
    session.requests().at(-1).prompt.replace("Go on", "") + results.join("").replace("Wrote file successfully.", "")
  const bytes = Buffer.byteLength(sent)
  return { measure: "Bytes added to a small, passing change", value: bytes, target: "at most 1000", met: bytes <= 1000 }
}

export default async () => {
  const rows = await loadRows()
  const { plugins, times } = clocked(OURS)
  const plain = await startOpencode({ plugins: [] })
  const gated = await startOpencode({ plugins, env: { PARALLAX_HOME: process.env.PARALLAX_HOME } })
  try {
    rows.push(await addedBytes(gated))
    for (const files of SIZES) rows.push(await addedToAnEdit(plain, gated, times, files))
    return rows
  } finally {
    await Promise.all([plain.stop(), gated.stop()])
  }
}
