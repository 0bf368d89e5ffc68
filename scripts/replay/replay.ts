// Plays each commit through the engine as an agent would: preflight, edit, verify, close.
import { readFile, rm } from "node:fs/promises"
import { basename, join, posix } from "node:path"
import { execa } from "execa"
import { ParallaxError } from "../../src/base/errors"
import { fileKind } from "../../src/toolchains/file-kinds"
import { Engine } from "../../src/engine/engine"
import { agentIn } from "../../test/support/engine"
import { tempDir } from "../../test/support/project"
import { chooseCommits, copyAt, moveHeadTo, pathsOfCommit, writeFilesOf } from "./history"

const MOST_DECLARED = 1000

/** Test files, and Rust source with tests in it. Folders stand in for more files than a preflight takes. */
async function testsAmong(root, paths) {
  let tests = []
  for (const path of paths) {
    const text = path.endsWith(".rs") ? await readFile(join(root, path), "utf8").catch(() => "") : ""
    if (fileKind(path) === "test" || /#\[(cfg\()?test|```/.test(text)) tests.push(path)
  }
  while (tests.length > MOST_DECLARED) tests = [...new Set(tests.map((path) => posix.dirname(path)))]
  return tests
}

async function playCommit(engine, { id, subject }) {
  const { root } = engine
  const paths = await pathsOfCommit(root, id)
  if (paths.length === 0) return { state: "empty", kinds: [] }
  const testChanges = (await testsAmong(root, paths)).map((path) => ({ path, reason: "The commit touches it" }))
  const agent = agentIn({ root }, engine.agents)
  await agent.startTurn()
  await agent.preflight({ criteria: `Commit ${id}: ${subject}`, invariants: "The checks pass", testChanges })
  await agent.call(null, () => writeFilesOf(root, id))
  await agent.verify()
  const [{ state, explanation, findings, proof, receipt }] = (await engine.status()).changes
  await agent.close(state === "verified" ? "full" : "hold")
  await agent.endTurn()
  return { state, explanation, findings, proof, receipt, kinds: paths.map(fileKind) }
}

async function setUp(root, command) {
  const { failed, all } = await execa(command, { cwd: root, shell: true, stdin: "ignore", all: true, reject: false })
  if (failed) throw new ParallaxError(`--setup failed in the copy:\n${all}`)
}

export async function* replay(clone, { commits, from, setup }) {
  const chosen = await chooseCommits(clone, { commits, from })
  const root = join(tempDir("parallax-replay-"), basename(clone))
  await copyAt(clone, root, `${chosen[0].id}^`)
  if (setup) await setUp(root, setup)

  let engine = await Engine.open(root)
  for (const commit of chosen) {
    const outcome = await playCommit(engine, commit)
    await moveHeadTo(root, commit.id)
    yield { ...commit, ...outcome }
    if (outcome.state === "verified" || outcome.state === "empty") continue
    // A finding stays on a workspace, and would be counted against every later commit.
    await engine.dispose()
    await rm(engine.paths.ledger, { force: true })
    process.env.PARALLAX_HOME = tempDir("parallax-home-")
    engine = await Engine.open(root)
  }
  await engine.dispose()
}
