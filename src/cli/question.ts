import { createInterface } from "node:readline/promises"

/** Asks on the terminal. Anything but a yes, Ctrl+D too, is a no. */
export async function askYesNo(question: string) {
  const terminal = createInterface({ input: process.stdin, output: process.stdout })
  const answer = await terminal.question(`${question} [y/N] `).catch(() => "")
  terminal.close()
  return /^y(es)?$/i.test(answer.trim())
}
