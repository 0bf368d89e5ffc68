// Scripted debaters, and real debates among them on the fake host.
import { randomUUID } from "node:crypto"
import { DebateRun } from "../../src/runs/debate/run"
import { vendorOf } from "../../src/runs/debate/vendors"
import { contextOf, failure, FakeHost } from "./fake-host"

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

export const PER_MINUTE_LIMIT = "You exceeded your current quota. Check your billing details. Please retry in 278ms."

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

export const failing = (kind) => ({ failure: failure(kind) })

/**
 * Plays a debate's members on the fake host, if it can `overhear` the engine. `script` gets the engine's own
 * description of each call, and gives a text, an object to send as JSON, or `failing(kind)`.
 */
export function debaters(script, usage = { tokens: 100, cost: 0.01 }) {
  const [due, seated] = [new Map(), new Map()]
  return {
    overhear(method, params, result) {
      if (method === "claimDebate") due.clear()
      if (method === "seatDebater") seated.set(params.session, params.member)
      for (const call of result?.calls ?? []) {
        if (due.get(call.member)?.key !== call.key || due.get(call.member).prompt !== call.prompt)
          due.set(call.member, call)
        if (call.session) seated.set(call.session, call.member)
      }
    },
    async play(call) {
      if (call.agent === "implementer") return "Mended."
      const reply = await script(due.get(seated.get(call.session)), call)
      await call.step(usage, reply.failure ? "failed" : "answer")
      return reply.failure ?? (typeof reply === "string" ? reply : JSON.stringify(reply))
    },
  }
}

export function conductor(engine, { models = connected(), usage = undefined, rules = undefined } = {}) {
  const { agents, debates } = engine
  const calls = []

  async function start(asked = {}) {
    const who = { session: "ses_a", request: randomUUID(), model: { id: models[0].id }, models }
    return (await agents.startDebate({ kind: "panel", topic: "Tabs or spaces?", ...who, ...asked })).id
  }

  /** Runs until the debate ends or asks. Gives its view, with the text for the session. */
  async function run(id, script, { attended = true, caller = undefined } = {}) {
    const members = debaters((due, call) => calls.push(due) && script(due, call), usage)
    const host = new FakeHost(members.play, { connected: models, ...(rules && { rules }) })
    // The host has no interface, so the run ends at a question even where the engine is told that a person is there.
    const nextDebateStep = (params) => agents.nextDebateStep({ ...params, attended })
    const context = contextOf({ agents: { ...agents, nextDebateStep } }, host, members.overhear)
    const text = await new DebateRun(context, { id, session: "ses_a", caller }).toEnd()
    return { ...(await debates.get(id)), text }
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
