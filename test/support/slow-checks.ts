// Has the engine take a quick suite for a slow one, so that tests of its shortcuts need not wait.
import { checksOn } from "../../src/core/checks/installed"
import { treeFiles } from "../../src/core/checks/tree-files"
import { RunCache } from "../../src/core/evidence/run-cache"
import { startWork } from "./engine"

const LONG_RUNS = Array(5).fill({ durationMs: 600_000, longestSilenceMs: 1000 })

/** `verify` gives what the agent is `told`, and the `runs` that were made for it. */
export async function startSlowWork(files, { prepare = (_project) => {}, host = {} } = {}) {
  let runs = []
  const work = await startWork(files, { host: { ...host, onProgress: ({ what }) => runs.push(what) } })
  await work.betweenTurns(async () => {
    await prepare(work.project)
    work.project.commit("Install")
  })
  const { root, store, paths } = work.engine.workspace

  async function seemSlow() {
    const { checks } = await checksOn(
      { root, env: process.env },
      await treeFiles(store, (await store.snapshot()).tree),
      [],
      (await work.engine.config()).checks,
    )
    for (const check of checks) await new RunCache(paths.evidenceCache, root).putTimes(check, LONG_RUNS)
  }
  async function verify(how = () => work.agent.verify()) {
    await seemSlow()
    runs = []
    return { told: await how(), runs }
  }
  async function change(edit) {
    await work.agent.preflight()
    await work.agent.edit(edit)
    return verify()
  }
  async function commit() {
    await work.agent.close()
    await work.betweenTurns(() => work.project.commit())
  }
  return { ...work, seemSlow, verify, change, commit }
}
