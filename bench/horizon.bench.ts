// Whether a long plan costs supervisor calls, or slows down: 200 features through the real OpenCode.
import assert from "node:assert/strict"
import { feature, shop } from "../test/support/horizon"
import { begin, roleOf, roles } from "../test/support/horizon-story"
import { startOpencode, tool } from "../test/support/sessions"
import { until } from "../test/support/wait"

const FEATURES = Number(process.env.HORIZON_FEATURES ?? 200)
const WINDOW = Math.ceil(FEATURES / 10)
const MAX_GROWTH = 1.2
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

export default async function measureHorizon() {
  const opencode = await startOpencode({ config: { snapshot: false } })
  try {
    const session = await opencode.open(shop(), { agent: "horizon" })
    const features = Array.from({ length: FEATURES }, (_, at) =>
      feature(`f${at + 1}`, { dependsOn: at > 0 ? [`f${at}`] : [] }),
    )
    const notes = features.map(({ id }) =>
      tool("horizon_note", { action: "add", kind: "research", feature: id, text: `What ${id} needs` }),
    )
    opencode.play(roles({ supervisor: ({ step }) => step === 0 && begin(features).toSpliced(2, 0, ...notes) }))
    await session.api("POST", `/session/${session.id}/prompt_async`, {
      agent: "horizon",
      parts: [{ type: "text", text: "Go" }],
    })
    const supervisors = () => session.requests().filter((request) => roleOf(request) === "supervisor")
    await until(() => supervisors().length > 1, "the plan's end", LONGEST_MS)
    assert.match(supervisors()[1].results.at(-1), new RegExp(`is completed, with ${FEATURES} of ${FEATURES}`))

    const briefs = (start) => session.requests().filter(({ step, prompt }) => step === 0 && prompt.startsWith(start))
    const starts = [...briefs("Build feature"), ...briefs("Audit final")].map(({ at }) => at)
    const during = supervisors().filter(({ at }) => at > starts[0] && at < starts.at(-1)).length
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
  } finally {
    await opencode.stop()
  }
}
