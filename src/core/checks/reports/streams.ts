import { fromToolchains } from "../../../toolchains"
import { isAbsolute, type Place } from "../../../toolchains/shared/place"
import type { Reader } from "../../../toolchains/shared/tally"

const MAX_STREAMS = 500
/** A flood of one line that no reader wants is passed over. */
const MAX_REPEATS = 10
const OUTPUTS = fromToolchains(({ output }) => output).filter(
  (output) => "startsStream" in output || "entersFolder" in output,
)

/**
 * A workspace tool runs packages side by side and prefixes their lines. Each prefix gets readers of its own,
 * once the tool has announced it: ordinary lines have colons too.
 */
export function splitStreams(home: Place, createReaders: (place: Place) => Reader[]) {
  function open(dir = ".") {
    const place = home.within(dir)
    return { place, readers: createReaders(place), ignored: "", repeats: 0 }
  }
  const plain = open()
  const streams = new Map<string, typeof plain>()

  function feed(stream: typeof plain, text: string) {
    const { place, readers } = stream
    stream.repeats = text === stream.ignored ? stream.repeats + 1 : 0
    if (stream.repeats > MAX_REPEATS) return
    stream.ignored = "\n"
    for (const output of OUTPUTS) {
      const dir = output.entersFolder?.(text)
      if (dir && isAbsolute(dir)) place.enter(dir)
    }
    let claimed = false
    for (const reader of readers) {
      if (claimed) reader.skip?.()
      else claimed = reader.line(text)
    }
    // An indented line may be one of many tests with the same name.
    if (!claimed && !text.startsWith(" ")) stream.ignored = text
  }

  return {
    line(text: string) {
      const start = OUTPUTS.map((output) => output.startsStream?.(text)).find(Boolean)
      if (start && !streams.has(start.prefix) && streams.size < MAX_STREAMS) streams.set(start.prefix, open(start.dir))
      if (streams.size === 0) return feed(plain, text)
      const colon = text.indexOf(": ")
      const prefix = start?.prefix ?? (colon < 0 ? text : text.slice(0, colon + 1))
      const stream = streams.get(prefix)
      if (stream) feed(stream, start?.rest ?? text.slice(prefix.length + 1))
      else feed(plain, text)
    },
    end() {
      for (const { readers } of [plain, ...streams.values()]) for (const reader of readers) reader.end()
    },
  }
}
