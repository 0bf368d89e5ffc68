// A ledger of 100,000 receipts against one that is all but empty, and the same with the predecessor's receipts.
import assert from "node:assert/strict"
import { appendFileSync, readFileSync, statSync } from "node:fs"
import { join } from "node:path"
import { randomUUID } from "node:crypto"
import { execa } from "execa"
import { Engine } from "../src/engine/engine"
import { adder, FIXED, quickConfig } from "../test/support/adder"
import { CLI } from "../test/support/cli"
import { startWork } from "../test/support/engine"
import { jsonl, oldProject, receipt07, receipt10 } from "../test/support/legacy"
import { makeProject, tempDir } from "../test/support/project"
import { median, ratioRow, timed } from "./timing"

const RECEIPTS = 100_000
const BATCH = 1000
const SESSION = 100
/** The Receipts tree shows this many at first, and reads one more. */
const TREE_PAGE = 20
const ROUNDS = 7

/** Copies of a real receipt, each sealed with an id and a place of its own. */
async function projectWith(receipts) {
  const { project, engine, agent } = await startWork(adder(quickConfig()))
  await agent.preflight()
  await agent.edit({ "src/add.js": FIXED })
  await agent.verify()
  await agent.endTurn()
  const [{ receipt }] = await engine.receipts({ limit: 1 })
  const sealer = await engine.workspace.sealer({ create: false })
  for (let written = 0; written < receipts; written += BATCH) {
    let [text, offset] = ["", statSync(engine.paths.ledger).size]
    for (let n = 0; n < BATCH; n++) {
      const line = `${sealer.seal({ ...receipt, id: randomUUID(), offset })}\n`
      text += line
      offset += Buffer.byteLength(line)
    }
    appendFileSync(engine.paths.ledger, text)
  }
  return project.root
}

/** Old receipts, a hundred to a session, and a file for each session. */
function oldProjectWith(version, receipts) {
  const project = makeProject(adder(quickConfig()))
  const { root } = project
  const samples = oldProject(root)
  for (let written = 0; written < receipts; written += SESSION) {
    const session = `ses_${written}`
    const ids = Array.from({ length: SESSION }, () => randomUUID())
    if (version === "1.0") {
      const file = { ...samples[".parallax/sessions/ses_later.json"], id: session, receipts: ids }
      project.write({ [`.parallax/sessions/${session}.json`]: file })
      const lines = ids.map((id) => receipt10(root, id, "pass", { session }))
      appendFileSync(project.path(".parallax/receipts.jsonl"), jsonl(...lines))
    } else {
      const file = { ...samples[".parallax/traces/ses_early.json"], session: { id: session } }
      project.write({ [`.parallax/traces/${session}.json`]: file })
      const lines = ids.map((id) => receipt07(root, id, "pass", { sessionId: session }))
      appendFileSync(project.path(".parallax/verification-ledger.jsonl"), jsonl(...lines))
    }
  }
  return project
}

/** The time of `parallax trace` in the first project against the second, taken in turns. */
async function traceRow(name, [full, empty], expected) {
  const [slow, quick] = [[], []]
  for (let round = 0; round < ROUNDS; round++) {
    slow.push((await runCli(full.root, "trace", expected)).ms)
    quick.push((await runCli(empty.root, "trace", expected)).ms)
  }
  return ratioRow(name, median(slow), median(quick), 1.3)
}

async function oldRows(version) {
  const projects = [oldProjectWith(version, RECEIPTS), oldProjectWith(version, 0)]
  const [first, plain] = [
    await runCli(projects[0].root, "trace", /Idle/),
    await runCli(projects[1].root, "trace", /Idle/),
  ]
  const rows = [
    ratioRow(`The first parallax trace, which imports 100,000 receipts of ${version} / none`, first.ms, plain.ms),
    ratioRow("Its peak memory", first.mb, plain.mb, undefined, "MB"),
    await traceRow("parallax trace after that, while idle", projects, /Idle/),
  ]
  for (const project of projects) {
    project.write({ "src/add.js": FIXED })
    await runCli(project.root, "verify")
  }
  return [...rows, await traceRow("parallax trace after that, with a verified change", projects, /Verified/)]
}

async function runCli(root, command, expected = /Verified/) {
  const peak = join(tempDir(), "peak")
  const report = `import{writeFileSync as w}from"node:fs";process.on("exit",()=>w(${JSON.stringify(peak)},""+process.resourceUsage().maxRSS))`
  const args = ["--import", `data:text/javascript,${encodeURIComponent(report)}`, CLI, command]
  const ms = await timed(async () =>
    assert.match((await execa(process.execPath, args, { cwd: root })).stdout, expected),
  )
  return { ms, mb: Number(readFileSync(peak, "utf8")) / 1024 }
}

/** What the editor reads for the Receipts tree. */
async function openTree(root) {
  const engine = await Engine.open(root)
  return { ms: await timed(() => Promise.all([engine.status(), engine.receipts({ limit: TREE_PAGE + 1 })])) }
}

export default async () => {
  const roots = [await projectWith(RECEIPTS), await projectWith(0)]
  const rows = []
  for (const [name, measure] of Object.entries({
    "parallax verify": (root) => runCli(root, "verify"),
    "parallax trace": (root) => runCli(root, "trace"),
    "The Receipts tree's data": openTree,
  })) {
    const [full, empty] = [[], []]
    for (let round = 0; round < ROUNDS; round++) {
      full.push(await measure(roots[0]))
      empty.push(await measure(roots[1]))
    }
    const both = (key) => [full, empty].map((runs) => median(runs.map((run) => run[key])))
    rows.push(ratioRow(`${name}, 100,000 receipts / an empty ledger`, ...both("ms"), 1.3))
    if (full[0].mb) rows.push(ratioRow("Its peak memory", ...both("mb"), 1.3, "MB"))
  }
  return [...rows, ...(await oldRows("0.7.4")), ...(await oldRows("1.0"))]
}
