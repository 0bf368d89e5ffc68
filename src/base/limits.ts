// The limits that no one feature owns. docs/limits.md lists them all, and test/faults/limits.test.ts holds it to that.
import { ParallaxError } from "./errors"

const MB = 2 ** 20

export const LIMITS = {
  toolArguments: 2 * MB,
  commandLine: 256 * 1024,
  standardInput: 64 * MB,
  /** Levels of lists and objects in JSON that a person or a model wrote. Its parser is recursive. */
  nesting: 100,
  file: 64 * MB,
  /** The journal keeps its whole state on one line. A string cannot hold much more. */
  logLine: 256 * MB,
  linkMessage: 64 * MB,
  beforeHello: MB,
  attestation: 16 * MB,
  planFeatures: 1000,
  patternForks: 10,
  taskOptions: 10,
  reply: MB,
  workspaceList: 32 * 1024,
  /** The YAML parser takes quadratic time over many keys. */
  scriptHeader: 16 * 1024,
}

export const inBytes = (bytes: number) => (bytes < MB ? `${bytes / 1024} KB` : `${bytes / MB} MB`)

export const tooLarge = (what: string, limit: number, wayOut: string) =>
  new ParallaxError(`${what} is larger than ${inBytes(limit)}. ${wayOut}`, "INVALID_INPUT")

export function requireSize(what: string, content: string | Buffer, limit: number, wayOut: string) {
  if (Buffer.byteLength(content) > limit) throw tooLarge(what, limit, wayOut)
}
