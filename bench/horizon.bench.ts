// What working side by side saves, what a working copy costs, and whether a long plan slows down.
import assert from "node:assert/strict"
import { setTimeout as sleep } from "node:timers/promises"
import { median, range } from "es-toolkit"
import { readPresent } from "../src/runs/horizon/copies/lay"
import { Copies } from "../src/runs/horizon/copies"
import { feature, shop, startPlan } from "../test/support/horizon"
import { begin, builds, roleOf, roles } from "../test/support/horizon-story"
import { startOpencode, tool } from "../test/support/sessions"
import { until } from "../test/support/wait"
import { repositoryOf, SETTLE_MS, timeGitStatus } from "./speed/repositories"
import { ratioRow, timed } from "./timing"

const FEATURES = Number(process.env.HORIZON_FEATURES ?? 200)
const WINDOW = Math.ceil(FEATURES / 10)
const MAX_GROWTH = 1.2
const STEP_MS = 4000
const LONGEST_MS = 3 * 60 * 60_000

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length

function growthRow(measure, values, unit) {
  const [first, last] = [mean(values.slice(0, WINDOW)), mean(values.slice(-WINDOW))]
  return {
    measure: `${measure}, last ${WINDOW} / first ${WINDOW} of ${FEATURES}`,
    value: `${(last / first).toFixed(2)} (${Math.round(last)} / ${Math.round(first)} ${unit})`,
    target: `at most ${MAX_GROWTH}`,
    met: last <= MAX_GROWTH * first,
  }
}

/** Gives the supervisor's requests. */
async function runToEnd(opencode, session, script, total) {
  opencode.play(script)
  const parts = [{ type: "text", text: "Go" }]
  await session.api("POST", `/session/${session.id}/prompt_async`, { agent: "horizon", parts })
  const supervisors = () => session.requests().filter((request) => roleOf(request) === "supervisor")
  await until(() => supervisors().length > 1, "the plan's end", LONGEST_MS)
  assert.match(supervisors()[1].results.at(-1), new RegExp(`is completed, with ${total} of ${total}`))
  return supervisors()
}

/** Each worker takes eight steps: three reads, preflight, a write, verify, a receipt and its last word. */
async function sideBySide(opencode) {
  const session = await opencode.open(shop(), { agent: "horizon" })
  const reads = ["src/index.js", "check.js", ".parallax/config.json"].map((filePath) => tool("read", { filePath }))
  const script = roles({
    supervisor: ({ step }) => step === 0 && begin(range(6).map((at) => feature(`f${at}`))),
    worker: ({ id, step }) => step < 7 && [[...reads, ...builds(id)][step]],
  })
  const slowly = (request) => sleep(STEP_MS).then(() => script(request))
  const [first, last] = await runToEnd(opencode, session, slowly, 6)
  const workers = session.requests().filter((request) => roleOf(request) === "worker").length
  const measure = "Six independent features at 4 s a step, the whole plan / the workers' model time"
  return [ratioRow(measure, (last.at - first.at - STEP_MS) / 1000, (workers * STEP_MS) / 1000, 0.6, "s")]
}

async function workingCopy() {
  const project = await repositoryOf(50_000)
  const packages = range(10_000).map((n) => [`node_modules/package${n % 500}/file${n}.js`, `exports.value = ${n}\n`])
  project.write({ ".gitignore": "node_modules/\n", ...Object.fromEntries(packages) })
  project.commit()
  await sleep(SETTLE_MS)
  const { engine, id } = await startPlan([feature("a")], { project })
  const copies = new Copies(engine.horizon.plans, id)
  const lay = async () => copies.lay("a", { present: await readPresent(engine.workspace), edits: [], env: process.env })
  const cold = await timed(lay)
  const [warm, status] = [[], []]
  for (const round of range(7)) {
    project.write({ [`src/landed${round}.js`]: "// landed\n" })
    await sleep(SETTLE_MS)
    status.push(await timeGitStatus(project))
    warm.push(await timed(lay))
  }
  await copies.remove()
  const measure = (which) => `${which} working copy of 50,000 files and 10,000 of packages / git status`
  return [
    ratioRow(measure("A warm"), median(warm), median(status), 5),
    ratioRow(measure("The first"), cold, median(status)),
  ]
}

async function longPlan(opencode) {
  const session = await opencode.open(shop(), { agent: "horizon" })
  const features = Array.from({ length: FEATURES }, (_, at) =>
    feature(`f${at + 1}`, { dependsOn: at > 0 ? [`f${at}`] : [] }),
  )
  const notes = features.map(({ id }) =>
    tool("horizon_note", { action: "add", kind: "research", feature: id, text: `What ${id} needs` }),
  )
  const script = roles({ supervisor: ({ step }) => step === 0 && begin(features).toSpliced(2, 0, ...notes) })
  const supervisors = await runToEnd(opencode, session, script, FEATURES)

  const briefs = (start) => session.requests().filter(({ step, prompt }) => step === 0 && prompt.startsWith(start))
  const starts = [...briefs("Build feature"), ...briefs("Audit final")].map(({ at }) => at)
  const during = supervisors.filter(({ at }) => at > starts[0] && at < starts.at(-1)).length
  const sizes = (start) => briefs(start).map(({ prompt }) => Buffer.byteLength(prompt))
  return [
    {
      measure: "Supervisor calls for a feature that succeeds",
      value: during / FEATURES,
      target: "0",
      met: during === 0,
    },
    growthRow(
      "Time per feature",
      starts.slice(1).map((at, index) => at - starts[index]),
      "ms",
    ),
    growthRow("A worker's brief", sizes("Build feature"), "bytes"),
    growthRow("An auditor's brief", sizes("Audit feature"), "bytes"),
  ]
}

const PARTS = { sideBySide, workingCopy, longPlan }

/** HORIZON_PARTS chooses among them. */
export default async function measureHorizon() {
  const opencode = await startOpencode({ config: { snapshot: false } })
  try {
    const rows = []
    for (const name of process.env.HORIZON_PARTS?.split(",") ?? Object.keys(PARTS))
      rows.push(...(await PARTS[name](opencode)))
    return rows
  } finally {
    await opencode.stop()
  }
}
