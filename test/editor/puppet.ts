import { startModel } from "../support/model"
import { waitUntil } from "../support/editor"

export const call = (name, args = {}, text = undefined) => ({ text, toolCalls: [{ name, args }] })

export const preflight = (criteria, invariants = "Nothing else changes.") =>
  call("parallax_preflight", { ambiguity: "low", criteria, invariants })

/** A model that says nothing until the test tells it to, so that each state stays on screen to be looked at. */
export async function startPuppet(options = {}) {
  const waiting = []
  const model = await startModel((request) => new Promise((reply) => waiting.push({ request, reply })), options)
  const asked = () => waitUntil(() => waiting[0], Boolean, { what: "a request to the model" })

  async function say(reply) {
    await asked()
    waiting.shift().reply(reply)
  }
  /** What the last tool call returned to the model. */
  const heard = async () => (await asked()).request.results.at(-1)
  /** Makes each tool call in turn, and returns the last one's result. */
  async function act(...replies) {
    for (const reply of replies) await say(reply)
    return heard()
  }
  return { ...model, say, heard, act }
}
