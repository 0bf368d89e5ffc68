import { cargo } from "../../../toolchains/rust/output"
import { diagnostics } from "./diagnostics"
import { go } from "../../../toolchains/go/output"
import { jest } from "../../../toolchains/node/output/jest"
import { splitLines } from "./lines"
import { mocha } from "../../../toolchains/node/output/mocha"
import { nodeSpec } from "../../../toolchains/node/output/node-spec"
import { Place, type Where } from "../../../toolchains/shared/place"
import { pytest } from "../../../toolchains/python/pytest"
import { splitStreams } from "./streams"
import { summaries } from "../../../toolchains/jvm/output"
import { type Reading, Tally } from "../../../toolchains/shared/tally"
import { tap } from "../../../toolchains/node/output/tap"
import { unittest } from "../../../toolchains/python/unittest"
import { vitest } from "../../../toolchains/node/output/vitest"

export { readJUnit } from "./junit"
export type { Reading, Where }

/** The first reader to claim a line keeps it, so those with the loosest formats come last. */
const READERS = [tap, pytest, cargo, go, unittest, vitest, jest, nodeSpec, summaries, mocha, diagnostics]

/**
 * Recognises test runners and compilers in a check's merged output, which may come in any chunks.
 * Keep `root` in place until `finish`: some runners print partial paths, and those are looked up there.
 */
export function createOutputReader(where: Where): { push(text: string): void; finish(): Reading } {
  const home = new Place(where)
  const tally = new Tally(home)
  const streams = splitStreams(home, (place) => READERS.map((create) => create(tally, place)))
  const lines = splitLines((line) => streams.line(line))
  let reading: Reading | undefined
  return {
    push: (text) => lines.push(text),
    finish() {
      if (reading) return reading
      lines.end()
      streams.end()
      return (reading = tally.result())
    },
  }
}
