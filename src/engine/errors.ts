/** A fault that the user or the agent can mend. Its message names the cause and the way out. */
export class ParallaxError extends Error {}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error))

export const hasCode = (error: unknown, ...codes: string[]) =>
  error instanceof Error && "code" in error && codes.includes(String(error.code))
