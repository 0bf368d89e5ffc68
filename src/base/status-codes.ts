/** How a pack's tool or a command ended. The docs say when each is given. */
export const STATUS_CODES = [
  "OK",
  "UNSUPPORTED",
  "UNAVAILABLE",
  "INVALID_INPUT",
  "INVALID_STATE",
  "CONFLICT",
  "CORRUPT_DATA",
  "TIMEOUT",
  "ESCALATE",
] as const

export type StatusCode = (typeof STATUS_CODES)[number]
export type FailureCode = Exclude<StatusCode, "OK">
