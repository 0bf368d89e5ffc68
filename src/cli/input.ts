import { LIMITS, requireSize, tooLarge } from "../base/limits"

export const requireShortCommandLine = () =>
  requireSize("The command line", process.argv.slice(2).join(" "), LIMITS.commandLine, "Shorten its arguments.")

/** Stops at the limit, so that a pipe with no end is refused too. */
export async function readStandardInput() {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length
    if (size > LIMITS.standardInput) throw tooLarge("The standard input", LIMITS.standardInput, "Send less.")
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}
