import assert from "node:assert/strict"
import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { execa } from "execa"
import { pathsFor } from "../../src/core/store/paths"
import { adder } from "../support/adder"
import { CLI, parallax } from "../support/cli"
import { jsonl, oldProject, plan07, plan10, receipt07 } from "../support/legacy"
import { opencodeBinary } from "../support/opencode"
import { contentOf, makeProject } from "../support/project"

describe("the CLI on the predecessor's data", () => {
  let project, home, before
  const cli = (...args) => parallax(project.root, args, { PARALLAX_HOME: home.root })
  const stored = () => [contentOf(project.path(".parallax")), contentOf(home.path("horizon"))]

  beforeEach(() => {
    project = makeProject(adder())
    project.write(oldProject(project.root))
    const completed = { createdAt: "2025-01-01T00:00:00Z", completedAt: "2025-01-02T00:00:00Z" }
    home = makeProject({ ...plan07(project.root), ...plan10(project.root, completed) }, { git: false })
    before = stored()
  })

  it("shows it as history, opens no gate and changes no byte", async () => {
    const { total, altered, latest } = (await cli("receipts", "--json")).json
    assert.deepEqual([total, altered, latest.map(({ id }) => id)], [3, 0, ["old-a", "old-b", "old-c"]])
    assert.match((await cli("scores")).stdout, /91 S {2}History: session ses_early/)
    assert.match((await cli("scores", "--weekly")).stdout, /Average.*\n\d{4}-\d\d-\d\d +1 +91 +91 +91/)
    const { state, history } = (await cli("trace", "--json")).json
    assert.deepEqual([state, history.map(({ session }) => session)], ["idle", ["ses_later", "ses_early"]])
    assert.match((await cli("trace", "--session", "ses_later")).stdout, /no evidence.*Decision: full\. Added the tax/s)
    const plan = (await cli("horizon", "status", "--json")).json
    assert.deepEqual([plan.history.id, plan.features.map(({ attempts }) => attempts)], ["ses_shop", [2, 0, 5]])
    assert.match((await cli("horizon", "list")).stdout, /completed .* Charge tax {2}\[history\]/)
    assert.equal((await cli("gate", "--session", "ses_early", "--min-score", "0")).code, 2)
    assert.deepEqual(stored(), before)
  })

  it("names a file that it cannot read, beside what it could", async () => {
    project.write({ ".parallax/traces/torn.json": "{" })
    const [trace, receipts] = await Promise.all([cli("trace"), cli("receipts", "--json")])
    assert.match(trace.stdout, /ses_early\nCould not read all of \S+torn\.json/)
    assert.deepEqual([receipts.json.total, /torn\.json/.test(receipts.stderr)], [3, true])
  })

  it("loses and doubles nothing when an import is killed, and two then run at once", async () => {
    const ids = Array.from({ length: 10_000 }, (_, at) => `old-${at}`)
    const lines = ids.map((id) => jsonl(receipt07(project.root, id, "pass")))
    project.write({ ".parallax/verification-ledger.jsonl": lines.join("") })
    const imported = join(pathsFor(project.root, home.root).own, "imported")
    const lock = join(imported, "receipts.jsonl.lock")
    const isWriting = () => existsSync(lock) && readdirSync(lock).some((one) => existsSync(join(lock, one, "next")))
    const options = { cwd: project.root, env: { PARALLAX_HOME: home.root }, reject: false }
    const first = execa(process.execPath, [CLI, "receipts"], options)
    while (first.exitCode === null && !isWriting()) await sleep(5)
    first.kill("SIGKILL")
    await first

    for (const { json } of await Promise.all([cli("receipts", "--json"), cli("receipts", "--json")]))
      assert.deepEqual([json.total, json.history, json.damaged], [ids.length + 1, ids.length + 1, 0])
    assert.equal(existsSync(lock), false)
  })

  it("does not exit 0 for a plan that only the old plugin completed", async () => {
    const args = ["horizon", "run", "--plan", "0a1b2c3d", "--json", "--opencode", opencodeBinary()]
    const { code, json } = await parallax(project.root, args, { PARALLAX_HOME: home.root, HOME: home.root })
    assert.deepEqual([code, json.status], [1, "completed"])
  })

  it("resumes a plan by its old id", async () => {
    const { history } = (await cli("horizon", "resume", "--plan", "ses_shop", "--json")).json
    assert.equal(history.takenUp, true)
    assert.doesNotMatch((await cli("horizon", "list")).stdout, /Open the shop {2}\[history\]/)
  })
})
