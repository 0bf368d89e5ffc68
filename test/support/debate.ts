// Scripted debaters, and a stand-in for the plugin that hands their replies to the real engine.
import { randomUUID } from "node:crypto"
import { thisProcess } from "../../src/base/process/owner"
import { vendorOf } from "../../src/runs/debate/vendors"

export const [CLAUDE, GPT, GEMINI, KIMI] = ["claude-x", "gpt-4.1", "gemini-x", "kimi-x"]

/** OpenCode's config for them. At the scripted model's usual 100 tokens in and 10 out, a call costs $0.0011. */
export const PROVIDERS = {
  model: `mock/${CLAUDE}`,
  provider: {
    mock: {
      models: Object.fromEntries([CLAUDE, GPT, GEMINI, KIMI].map((id) => [id, { cost: { input: 10, output: 10 } }])),
    },
  },
}

export const setFile = (models = [CLAUDE, GPT, GEMINI], extra = "") => ({
  ".parallax/debate.yaml": [
    "version: 2",
    "participants:",
    ...models.map((model, index) => `  m${index}: { model: mock/${model} }`),
    "sets:",
    `  main: { participants: [${models.map((_, index) => `m${index}`)}]${extra} }\n`,
  ].join("\n"),
})

export const isSynthesis = ({ prompt }) => prompt.includes("Write the final synthesis")

/** A panel member's valid reply to this prompt. */
export function panelReply({ prompt, model }, { agree = false, stop = agree, turn = undefined } = {}) {
  if (isSynthesis({ prompt })) return "The synthesis."
  const round = Number([...prompt.matchAll(/Round (\d+)[.:]/g)].at(-1)?.[1] ?? 1)
  turn ??= `view-${[CLAUDE, GPT, GEMINI, KIMI].findIndex((id) => model.endsWith(id))}-${round}`
  return JSON.stringify(round === 1 ? { turn } : { turn, consensus_reached: agree, recommend_stopping: stop })
}

export const finding = (claim, more = {}) => ({ severity: "major", claim, remedy: "Mend it", ...more })
export const reviewerSays = (verdict, findings = [], answers = []) => ({
  summary: "Reviewed",
  findings,
  answers,
  verdict,
})
export const authorSays = (verdict, answers = []) => ({ summary: "Adjudicated", answers, verdict })
export const stance = (id, word, reason = "Because") => ({ finding: id, stance: word, reason })

export const connected = (ids = [CLAUDE, GPT, GEMINI, KIMI]) =>
  ids.map((name) => {
    const id = name.includes("/") ? name : `mock/${name}`
    const price = { input: 1, output: 1 }
    const provider = id.split("/")[0]
    return { id, name, provider, providerName: provider, vendor: vendorOf(id), variants: [], price, isDefault: false }
  })

export const failing = (kind) => ({ failure: { kind, message: `It was ${kind}.`, retried: false } })

/** `script(call)` gives a text, an object to send as JSON, or `failing(kind)`. */
export function conductor(engine, { models = connected(), usage = { tokens: 100, cost: 0.01 } } = {}) {
  const { agents, debates } = engine
  const calls = []

  async function start(asked = {}) {
    const who = { session: "ses_a", request: randomUUID(), model: { id: models[0].id }, models }
    return (await agents.startDebate({ kind: "panel", topic: "Tabs or spaces?", ...who, ...asked })).id
  }

  async function make(who, call, script) {
    const calling = { ...who, call: randomUUID(), member: call.member }
    calls.push(call)
    if (!call.session) await agents.seatDebater({ ...calling, session: randomUUID() })
    const reply = await script(call)
    const text = reply.failure ? "" : typeof reply === "string" ? reply : JSON.stringify(reply)
    await agents.recordDebateCall({ ...calling, key: call.key, usage, text, failure: reply.failure ?? null })
  }

  /** Runs until the debate ends or asks. Gives its view, with the last step. */
  async function run(id, script, { attended = true } = {}) {
    const who = { id, run: randomUUID() }
    await agents.claimDebate({ ...who, owner: thisProcess(), models })
    try {
      for (;;) {
        const step = await agents.nextDebateStep({ ...who, attended })
        if (step.type === "calls") for (const call of step.calls) await make(who, call, script)
        else if (step.type !== "check") return { ...(await debates.get(id)), step }
        else await agents.checkForDebate({ ...who, env: process.env, rules: [{ pattern: "*", action: "allow" }] })
      }
    } finally {
      await agents.releaseDebate(who)
    }
  }

  async function answer({ id, question }, choice, script) {
    await debates.answer(id, question.id, choice)
    return run(id, script)
  }
  return {
    calls,
    start,
    run,
    answer,
    debate: async (asked, script, options) => run(await start(asked), script, options),
  }
}
