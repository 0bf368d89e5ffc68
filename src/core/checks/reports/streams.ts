import { isAbsolute, type Place } from "../../../toolchains/shared/place"
import type { Reader } from "../../../toolchains/shared/tally"

const MAX_STREAMS = 500
/** A flood of one line that no reader wants is passed over. */
const MAX_REPEATS = 10
const PNPM_START = /^(\S+) ([\w:.-]+)\$ /
const TURBO_START = /^([^\s:]+:\S+) cache (?:miss|hit|bypass)/
const YARN_START = /^(\[\S+\]:) Process started/
const CONCURRENTLY = /^\[\d{1,2}\](?= |$)/
/** pnpm names the folder when it starts a script. */
const SCRIPT_BANNER = /^> \S[^\s@]*@\S* \S+ (.+)$/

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

  function announce(prefix: string | undefined, dir?: string) {
    if (prefix && !streams.has(prefix) && streams.size < MAX_STREAMS) streams.set(prefix, open(dir))
  }

  function feed(stream: typeof plain, text: string) {
    const { place, readers } = stream
    stream.repeats = text === stream.ignored ? stream.repeats + 1 : 0
    if (stream.repeats > MAX_REPEATS) return
    stream.ignored = "\n"
    const dir = text.startsWith("> ") && SCRIPT_BANNER.exec(text)?.[1]
    if (dir && isAbsolute(dir)) place.enter(dir)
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
      const pnpm = PNPM_START.exec(text)
      if (pnpm) announce(`${pnpm[1]} ${pnpm[2]}:`, pnpm[1])
      const started = pnpm && streams.get(`${pnpm[1]} ${pnpm[2]}:`)
      if (started) return feed(started, `> ${text.slice(pnpm[0].length)}`)

      const numbered = CONCURRENTLY.exec(text)?.[0]
      announce(numbered ?? TURBO_START.exec(text)?.[1] ?? YARN_START.exec(text)?.[1])
      if (streams.size === 0) return feed(plain, text)
      const colon = text.indexOf(": ")
      const prefix = numbered ?? (colon < 0 ? text : text.slice(0, colon + 1))
      const stream = streams.get(prefix)
      feed(stream ?? plain, stream ? text.slice(prefix.length + 1) : text)
    },
    end() {
      for (const { readers } of [plain, ...streams.values()]) for (const reader of readers) reader.end()
    },
  }
}
