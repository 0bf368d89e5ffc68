import type { FailureCode } from "./status-codes"

/** A fault that the user or the agent can mend. Its message names the cause and the way out. */
export class ParallaxError extends Error {
  constructor(
    message: string,
    readonly status: FailureCode = "INVALID_STATE",
  ) {
    super(message)
  }
}

/** Any other error is the machine's or our own, and nothing that the caller did. */
export const statusOfError = (error: unknown): FailureCode =>
  error instanceof ParallaxError ? error.status : "UNAVAILABLE"

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error))

export const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof Error && "code" in error && codes.includes(String(error.code))
