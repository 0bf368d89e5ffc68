import { ParallaxError } from "../base/errors"
import { printable } from "../base/words"

export const YES = 0
export const NO = 1
/** Wrong use, or nothing to judge. */
export const CANNOT_SAY = 2

/** Every command has it. */
export interface JsonOption {
  json?: boolean
}

export function report(options: JsonOption, exitCode: number, result: { json: object; text: string }) {
  console.log(options.json ? JSON.stringify(result.json, null, 2) : printable(result.text))
  process.exitCode = exitCode
}

export const warn = (message: string) => console.error(`parallax: ${printable(message)}`)

/** `isUndecided`: there was nothing to judge, or no check to judge by. */
export function exitCodeOf(ok: boolean, isUndecided: boolean) {
  if (ok) return YES
  return isUndecided ? CANNOT_SAY : NO
}

/** Ctrl+C ends a check's processes and records it as `unknown`. */
export function interrupted(): AbortSignal {
  const controller = new AbortController()
  // With `once`, the libraries that clean up at exit would find no listener, and end the process at the first signal.
  for (const signal of ["SIGINT", "SIGTERM"])
    process.on(signal, () => (controller.signal.aborted ? process.exit(NO) : controller.abort()))
  return controller.signal
}

export function requirePerson(action: string) {
  if (!process.env.PARALLAX_SESSION_ID) return
  throw new ParallaxError(
    `Only a person can ${action}, and this is an agent's shell. Ask the user to do it in the editor or in their own terminal.`,
    "ESCALATE",
  )
}
