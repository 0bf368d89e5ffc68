// What a debate costs in model calls, and how much time Parallax and OpenCode add to the models' own.
import assert from "node:assert/strict"
import { setTimeout as sleep } from "node:timers/promises"
import { panelReply, PROVIDERS, setFile } from "../test/support/debate"
import { startOpencode, tool } from "../test/support/sessions"

const REPLY_MS = 3000
/** Three rounds and the synthesis. */
const STAGES = 4
const RUNS = 3

export default async function measureDebate() {
  const opencode = await startOpencode({ config: PROVIDERS })
  try {
    const session = await opencode.open({ ...setFile(), "a.js": "let a\n" })

    async function debate(topic, replyMs) {
      const before = session.requests().length
      const [result] = await session.turn(async (request) => {
        if (request.tools.includes("parallax_debate"))
          return request.step === 0 ? { toolCalls: [tool("parallax_debate", { topic })] } : { text: "Done." }
        await sleep(replyMs)
        return { text: panelReply(request) }
      })
      assert.match(result, /3 rounds[^]*The synthesis\.[^]*Transcript: /)
      const messages = await session.api("GET", `/session/${session.id}/message`)
      const { time } = messages.flatMap(({ parts }) => parts).findLast((part) => part.tool === "parallax_debate").state
      return { calls: session.requests().length - before, ratio: (time.end - time.start) / (STAGES * replyMs) }
    }

    const runs = []
    for (let run = 1; run <= RUNS; run++) runs.push(await debate(`Topic ${run}`, REPLY_MS))
    const calls = Math.max(...runs.map((run) => run.calls))
    const ratios = runs.map((run) => run.ratio)
    const median = ratios.toSorted((a, b) => a - b)[Math.floor(RUNS / 2)]
    return [
      { measure: "model calls, 3 members and 3 rounds", value: calls, target: "at most 12", met: calls <= 12 },
      {
        measure: "tool call / slowest replies, median",
        value: `${median.toFixed(2)} (${ratios.map((ratio) => ratio.toFixed(2)).join(", ")})`,
        target: "at most 1.2",
        met: median <= 1.2,
      },
    ]
  } finally {
    await opencode.stop()
  }
}
