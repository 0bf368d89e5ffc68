import { sortBy } from "es-toolkit"
import { fromToolchains } from "../../../toolchains"
import type { Where } from "../../../toolchains/shared/place"
import { type Reading, Tally } from "../../../toolchains/shared/tally"
import { diagnostics } from "./diagnostics"
import { splitLines } from "./lines"
import { placeAt } from "./place"
import { splitStreams } from "./streams"

export { readJUnit } from "./junit"
export type { Reading, Where }

const RUNNERS = sortBy(
  fromToolchains(({ output }) => output?.readers),
  ["looseness"],
)
const READERS = [...RUNNERS.map(({ read }) => read), diagnostics]

/**
 * Recognises test runners and compilers in a check's merged output, which may come in any chunks.
 * Keep `root` in place until `finish`: some runners print partial paths, and those are looked up there.
 */
export function createOutputReader(where: Where): { push(text: string): void; finish(): Reading } {
  const home = placeAt(where)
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
      reading = tally.result()
      return reading
    },
  }
}
