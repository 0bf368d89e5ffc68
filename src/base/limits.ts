// The limits that no one feature owns. Wherever a limit stands, a comment above it puts it in the reference:
// `@limit` if more is refused, which test/faults/limits.test.ts then tries, and `@cutoff` if more is left out.
import { ParallaxError } from "./errors"

const MB = 2 ** 20

export const LIMITS = {
  // @limit bytes: All arguments of a tool call
  toolArguments: 2 * MB,
  // @limit bytes: The command line
  commandLine: 256 * 1024,
  // @limit bytes: Standard input
  standardInput: 64 * MB,
  /** The parser is recursive. */
  // @limit levels: Nesting in typed JSON or a debater's reply
  nesting: 100,
  // @limit bytes: OpenCode's config, a transcript or a frozen plan
  file: 64 * MB,
  /** The journal keeps its whole state on one line. A string cannot hold much more. */
  // @cutoff bytes: A line of a log. It is not written, and one that is found counts as damaged
  logLine: 256 * MB,
  // @limit bytes: A message to the editor
  linkMessage: 64 * MB,
  // @limit bytes: A message to the editor before the token
  beforeHello: MB,
  // @limit bytes: The attestations of a commit
  attestation: 16 * MB,
  // @limit: The features of a Horizon plan
  planFeatures: 1000,
  // @cutoff: `**/` and braces in one of `confirmPatterns`. OpenCode asks before every edit
  patternForks: 10,
  // @limit: A task's options
  taskOptions: 10,
  // @limit bytes: A debater's turn
  reply: MB,
  // @cutoff bytes: `packages` in `pnpm-workspace.yaml`. Packages are found only by their `package.json`
  workspaceList: 32 * 1024,
  // @cutoff bytes: A workflow of GitHub or GitLab. Receipts name it as not checked
  workflow: 256 * 1024,
  /** The YAML parser takes quadratic time over many keys. */
  // @limit bytes: A script's header
  scriptHeader: 16 * 1024,
}

export const inBytes = (bytes: number) => (bytes < MB ? `${bytes / 1024} KB` : `${bytes / MB} MB`)

export const tooLarge = (what: string, limit: number, wayOut: string) =>
  new ParallaxError(`${what} is larger than ${inBytes(limit)}. ${wayOut}`, "INVALID_INPUT")

export function requireSize(what: string, content: string | Buffer, limit: number, wayOut: string) {
  if (Buffer.byteLength(content) > limit) throw tooLarge(what, limit, wayOut)
}
