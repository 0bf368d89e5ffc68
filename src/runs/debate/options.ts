import { ParallaxError } from "../../base/errors"
import type { DebateRequest } from "../../protocol/debate-requests"
import type { DebateKind } from "../../protocol/debate-view"

export const MAX_ROUNDS = 10
export const BAD_ROUNDS = `The number of rounds must be a whole number from 1 to ${MAX_ROUNDS}.`

/** Options come before the topic, and the first other word, or a bare `--`, ends them. */
export function parseDebateCommand(kind: DebateKind, input: string, sets: string[]): DebateRequest {
  const request: DebateRequest = { kind, topic: "" }
  const named = `Sets: ${sets.join(", ") || "none is configured"}.`
  const own = kind === "hyperplan" ? "--force" : `--rounds <number>${kind === "diff" ? ", --base <commit>" : ""}`
  let rest = input.trim().replace(/^(["'])(.*)\1$/s, "$2")
  function take() {
    const [all = "", word = ""] = /^\s*(\S*)/.exec(rest) ?? []
    rest = rest.slice(all.length)
    return word
  }
  function once<Key extends "rounds" | "set" | "force" | "base">(key: Key, value: DebateRequest[Key]) {
    if (key in request) throw new ParallaxError(`--${key} is given twice. Give it once.`, "INVALID_INPUT")
    request[key] = value
  }

  while (rest.trimStart().startsWith("--")) {
    const word = take()
    if (word === "--") break
    if (kind !== "hyperplan" && /^--rounds(=|$)/.test(word)) {
      const value = word.includes("=") ? word.slice("--rounds=".length) : take()
      if (!/^\d+$/.test(value) || Number(value) < 1 || Number(value) > MAX_ROUNDS)
        throw new ParallaxError(BAD_ROUNDS, "INVALID_INPUT")
      once("rounds", Number(value))
    } else if (kind === "diff" && /^--base(=|$)/.test(word)) {
      const value = word.includes("=") ? word.slice("--base=".length) : take()
      if (!/^[^-]/.test(value)) throw new ParallaxError("--base needs a commit, such as main.", "INVALID_INPUT")
      once("base", value)
    } else if (word === "--set:") throw new ParallaxError(`--set: needs a name. ${named}`, "INVALID_INPUT")
    else if (word.startsWith("--set:")) once("set", word.slice("--set:".length))
    else if (kind === "hyperplan" && word === "--force") once("force", true)
    else
      throw new ParallaxError(
        `Unknown option ${word}. The options are ${own}, --set:<name> and --. ${named}`,
        "INVALID_INPUT",
      )
  }
  return { ...request, topic: rest.trim() }
}
