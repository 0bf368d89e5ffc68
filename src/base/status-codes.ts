/** How a pack's tool or a command ended. The reference quotes these comments. */
export const STATUS_CODES = [
  "OK", // Done
  "UNSUPPORTED", // Not possible with this version, format or platform
  "UNAVAILABLE", // A program, file or service that it needs is missing or failed
  "INVALID_INPUT", // An argument or a file that you typed is wrong
  "INVALID_STATE", // It cannot be done yet, or no longer
  "CONFLICT", // It clashes with what is there, or with another process
  "CORRUPT_DATA", // Stored data is damaged, or is not what was approved
  "TIMEOUT", // It ran out of time
  "ESCALATE", // It needs a person
] as const

export type StatusCode = (typeof STATUS_CODES)[number]
export type FailureCode = Exclude<StatusCode, "OK">
