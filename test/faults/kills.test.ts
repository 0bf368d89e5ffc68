// Each program is killed at seeded moments of a check. What it had acknowledged stays, nothing that fails turns green,
// its check's processes end, and the next start works.
import assert from "node:assert/strict"
import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { execa } from "execa"
import fc from "fast-check"
import { isAlive } from "../../src/base/process/owner"
import { CLI, parallax } from "../support/cli"
import { requireEditor } from "../support/editor"
import { makeHome } from "../support/home"
import { makeProject, tempDir } from "../support/project"
import { preflight, startOpencode, verify, write } from "../support/sessions"
import { until } from "../support/wait"
import { linkedEditor } from "./extension-host"
import { SEED, TIMEOUT_MS, times } from "./length"

/** The check leaves a process behind, which only Parallax ends. */
function watchedProject() {
  const pids = join(tempDir(), "pids")
  const project = makeProject({
    answer: "good",
    "check.sh": `sleep 600 &\necho $$ $! >> '${pids}'\nsleep 0.2\ngrep -q good answer\n`,
    ".parallax/config.json": { checks: [{ command: "sh check.sh" }] },
  })
  const started = () => (existsSync(pids) ? readFileSync(pids, "utf8").trim().split(/\s+/).map(Number) : [])
  const running = () => started().filter((pid) => isAlive({ pid, started: null }))
  return { project, running, forget: () => rmSync(pids, { force: true }) }
}

/**
 * `attempt(answer, killAfterMs)` has the answer checked, and gives the beginnings of the receipt ids that it acknowledged.
 * The first attempt is not killed, and says how long one takes.
 */
async function killAtRandom(kills, { project, running, forget }, env, attempt) {
  const cli = async (command) => (await parallax(project.root, [command, "--json"], env)).json
  const { acknowledged, ms } = await attempt("good at first", null)
  assert.equal(acknowledged.length, 1)
  const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(1200), fc.boolean())), { seed: SEED, numRuns: kills })
  for (const [round, [permille, passes]] of moments.entries()) {
    acknowledged.push(...(await attempt(`${passes ? "good" : "bad"} ${round}`, (ms * permille) / 1000)).acknowledged)
    await until(() => running().length === 0, "the check's processes to end")
    // In a long run, other processes get these ids.
    forget()
    const { state } = await cli("trace")
    assert.ok(state !== "checking" && (state !== "verified" || project.read("answer").includes("good")), state)
  }
  project.write({ answer: "good at last" })
  assert.equal((await cli("verify")).state, "verified")
  assert.equal((await cli("receipts")).altered, 0)
  const ledger = project.read(".parallax/receipts.jsonl")
  assert.deepEqual(
    acknowledged.filter((id) => !ledger.includes(`"id":"${id}`)),
    [],
  )
}

/** Waits for `work`, unless the time for the kill comes first. */
async function raceKill(work, killAfterMs) {
  const start = performance.now()
  await (killAfterMs === null ? work : Promise.race([work.catch(() => {}), sleep(killAfterMs)]))
  return performance.now() - start
}

describe("kills", function () {
  this.timeout(TIMEOUT_MS)
  before(function () {
    if (process.platform === "win32") this.skip()
  })

  it("of the CLI", async () => {
    const watched = watchedProject()
    const env = { PARALLAX_HOME: tempDir() }
    await killAtRandom(times(3, 120), watched, env, async (answer, killAfterMs) => {
      watched.project.write({ answer })
      const cli = execa(process.execPath, [CLI, "verify", "--json"], { cwd: watched.project.root, env, reject: false })
      const ms = await raceKill(cli, killAfterMs)
      cli.kill("SIGKILL")
      return { ms, acknowledged: /"id": "([^"]+)"/.exec((await cli).stdout)?.slice(1) ?? [] }
    })
  })

  it("of OpenCode", async () => {
    const watched = watchedProject()
    const home = makeHome()
    await killAtRandom(
      times(1, 80),
      watched,
      { PARALLAX_HOME: join(home.dir, ".parallax") },
      async (answer, killAfterMs) => {
        const opencode = await startOpencode({ home })
        const session = await opencode.open({}, { project: watched.project })
        await session.turn([])
        const ms = await raceKill(
          session.turn([[preflight({ criteria: answer }), write("answer", answer), verify]]),
          killAfterMs,
        )
        process.kill(opencode.server.pid, "SIGKILL")
        await until(() => watched.running().length === 0, "the check's processes to end").finally(opencode.stop)
        const told = session.requests().at(-1).results.at(-1) ?? ""
        return { ms, acknowledged: /\b[0-9a-f]{8}\b/.exec(told)?.slice(0, 1) ?? [] }
      },
    )
  })

  it("of the extension host", async function () {
    const limit = this.timeout()
    await requireEditor(this)
    this.timeout(limit)
    const watched = watchedProject()
    const editor = await linkedEditor(watched.project)
    async function attempt(answer, killAfterMs) {
      const session = await editor.newSession()
      const turn = session.turn([[preflight({ criteria: answer }), write("answer", answer), verify]])
      const ms = await raceKill(turn, killAfterMs)
      if (killAfterMs !== null) editor.kill()
      // OpenCode takes the work over, so the edit lands and the model is given a receipt.
      const told = (await turn).at(-1)
      const acknowledged = /\b[0-9a-f]{8}\b/.exec(told)?.slice(0, 1)
      assert.ok(acknowledged, told)
      assert.equal(watched.project.read("answer"), answer)
      await editor.recovered(session)
      return { ms, acknowledged }
    }
    await editor
      .wake()
      .then(() => killAtRandom(times(2, 40), watched, editor.env, attempt))
      .finally(editor.stop)
  })
})
