import assert from "node:assert/strict"
import { join } from "node:path"
import { discoverChecks } from "../../src/core/checks/discover"
import { runCheck } from "../../src/core/checks/run"
import { treeFiles } from "../../src/core/checks/tree-files"
import { gatherEvidence, rememberRuns } from "../../src/core/evidence"
import { SnapshotStore } from "../../src/core/snapshots/store"
import { Config } from "../../src/protocol/config"
import { makeProject, tempDir } from "./project"

/** A project whose changes are verified the way that the engine does it. */
export async function openProject(files, { config = {}, env = {}, prepare = undefined, root = undefined } = {}) {
  const project = makeProject(files, { root, git: false })
  await prepare?.(project)
  const home = tempDir()
  const store = new SnapshotStore(project.root, join(home, "store"))
  let extraRuns = 0
  const context = {
    root: project.root,
    store,
    cacheDir: join(home, "cache"),
    config: Config.parse(config),
    env: { ...process.env, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1", npm_config_update_notifier: "false", ...env },
    // Only Linux gives a run a loopback of its own, and Windows confines nothing.
    mayRunUnconfined: async () => process.platform !== "linux" || null,
    onOutput: (text) => (extraRuns += Number(text.includes("In a scratch copy:"))),
  }
  let base = (await store.snapshot()).tree

  async function verify(change = {}) {
    project.write(change)
    const { tree } = await store.snapshot()
    const changed = (await store.diff(base, tree)).map((edit) => edit.path)
    const discover = async (content) => discoverChecks(await treeFiles(store, content), changed, context.config.checks)
    const plan = await discover(tree)
    const runs = []
    for (const check of plan.checks) {
      runs.push(await runCheck(check, { root: project.root, env: context.env, timeoutMs: 50_000 }))
    }
    const baseline = {
      tree: base,
      plan: await discover(base),
    }
    extraRuns = 0
    const evidence = await gatherEvidence(context, { tree, plan, runs }, baseline)
    const passed = runs.every((run) => run.verdict === "pass")
    await rememberRuns(context, tree, runs, { trusted: passed && !evidence.findings.some((found) => found.blocking) })
    return { ...evidence, runs, passed, extraRuns }
  }

  const nextChange = async () => (base = (await store.snapshot()).tree)
  return { ...project, context, verify, nextChange }
}

/** Such as `test-changed test/a.js:3`, with `question:` before a question and `note:` before one that does not block. */
const brief = ({ kind, blocking, file, line, question }) =>
  `${question ? "question: " : blocking ? "" : "note: "}${kind}${file ? ` ${file}` : ""}${line ? `:${line}` : ""}`

export function expectEvidence(
  result,
  { findings = [], proof = undefined, failures = undefined, runs = undefined, says = undefined },
) {
  const story = JSON.stringify(result.findings, null, 1)
  if (failures === undefined) assert.ok(result.passed, result.runs.map((run) => run.output).join("\n"))
  else assert.equal(result.passed, false)
  assert.deepEqual(result.findings.map(brief), findings, `${result.findings.map(brief)} ${story}`)
  for (const finding of result.findings) assert.notEqual(finding.files.length, 0, story)
  assert.deepEqual(result.failures, failures ?? null)
  if (proof !== undefined) assert.equal(result.proof, proof)
  if (runs !== undefined) assert.equal(result.extraRuns, runs, `${result.extraRuns} extra runs`)
  if (says) assert.match(result.findings[0].message, says)
}

/** Each row has the files at the baseline, the change, and the evidence expected. */
export function playRows(base, rows, options = {}) {
  const results = new Map()
  async function play({ start, change, config }) {
    const project = await openProject({ ...base, ...start }, { ...options, config: { ...options.config, ...config } })
    return project.verify(change)
  }
  function begin(title) {
    if (!(title in rows) || results.has(title)) return
    results.set(title, play(rows[title]))
    results.get(title).catch(() => {})
  }
  for (const [title, row] of Object.entries(rows)) {
    it(title, async function () {
      // The next row starts now, to use a second core.
      const { tests } = this.test.parent
      begin(title)
      begin(tests[tests.indexOf(this.test) + 1]?.title)
      expectEvidence(await results.get(title), row)
    })
  }
}
