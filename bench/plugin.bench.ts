// What the plugin adds inside the real OpenCode: time at its start, time in each edit, and bytes for the model.
import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { Engine } from "../src/engine/engine"
import { serveEngine } from "../src/link/server"
import { adder, FIXED } from "../test/support/adder"
import "../test/support/engine"
import { makeHome, PLUGIN_DIR, serveOpencode } from "../test/support/opencode"
import { makeProject, tempDir } from "../test/support/project"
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

/** From the import to the end of the `config` hook, in one home, so that Bun's cache is warm after the first start. */
async function loadTime(plugin, files = {}) {
  const [home, { root }, { plugins, times }] = [makeHome(), makeProject(files), clocked(plugin)]
  for (let start = 0; start <= STARTS; start++) {
    const server = await serveOpencode({ cwd: root, home, model: { url: "http://127.0.0.1:1" }, plugins })
    await server.api("GET", "/agent").finally(server.stop)
  }
  const medianOf = (name) =>
    median(
      times()
        .flatMap(({ what, ms }) => (what === name ? ms : []))
        .slice(1),
    ) ?? 0
  return medianOf("load") + medianOf("config")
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
  const theirs = await loadTime(await predecessor())
  const withConfig = (config) => loadTime(OURS, { ".parallax/config.json": config })
  const rows = [
    ratioRow("Load time / parallax-opencode 0.7.4's", await withConfig({ timeoutMs: 60_000 }), theirs, 0.5),
    ratioRow("The same with the engine, for a config that names packs", await withConfig({ packs: {} }), theirs, 0.5),
  ]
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
