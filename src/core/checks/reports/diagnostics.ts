import { fromToolchains } from "../../../toolchains"
import { failAt, type ReaderFactory } from "../../../toolchains/shared/tally"
import { keep } from "../../../toolchains/shared/text"

const ERROR_LINES = fromToolchains(({ output }) => output?.errorLines)

/** Errors of compilers, linters and crashed programs: failures that belong to no test. */
export const diagnostics: ReaderFactory = (tally, place) => {
  const recent: string[] = []
  const readers = fromToolchains(({ output }) => output?.readErrors?.(tally, place))

  function readErrorLine(text: string) {
    const [, file, line, message] = ERROR_LINES.map((pattern) => pattern.exec(text)).find(Boolean) ?? []
    if (message !== undefined) failAt(tally, place, { file, line: Number(line) }, message)
  }

  return {
    line(raw) {
      if (!tally.hasRoomForFailures) return false
      // A TAP runner passes on what a test file prints as comments.
      const text = raw.startsWith("# ") ? raw.slice(2) : raw
      for (const read of readers) read(text, recent)
      // Each has a colon, which spares most lines of a flood the patterns.
      if (text.includes(":")) readErrorLine(text)
      keep(recent, text)
      return false
    },
    end() {},
  }
}
