import { createInterface } from "node:readline/promises"
import type { Engine } from "../engine/engine"
import { mayBeAgent } from "../engine/project"

export const canAsk = async (engine: Engine) =>
  process.stdin.isTTY && process.stdout.isTTY && !(await mayBeAgent(engine.workspace, process.env))

/** Null for anything but a yes or a no, Ctrl+D too. */
export async function askOnTerminal(prompt: string) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  const answer = (await terminal.question(`${prompt} `).catch(() => "")).trim()
  terminal.close()
  if (/^y(es)?$/i.test(answer)) return true
  return /^no?$/i.test(answer) ? false : null
}

export const askYesNo = async (question: string) => (await askOnTerminal(`${question} [y/N]`)) === true
