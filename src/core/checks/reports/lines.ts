const HEAD = 1500
const TAIL = 500
// eslint-disable-next-line no-control-regex
const ESCAPES = /\x1b(?:\[[0-9;?]{0,40}[@-~]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\)|\(B)/g

/** A runner puts the name at the start of a line and the outcome at its end, so the middle is what goes. */
const capped = (line: string) => (line.length > HEAD + TAIL ? line.slice(0, HEAD) + line.slice(-TAIL) : line)

/** What a terminal would show of the line. */
function visible(raw: string) {
  const line = (raw.includes("\x1b") ? raw.replace(ESCAPES, "") : raw).trimEnd()
  return line.includes("\r") ? line.slice(line.lastIndexOf("\r") + 1) : line
}

/** Cuts chunks into plain lines of bounded length, without trailing space. */
export function splitLines(onLine: (line: string) => void) {
  let partial = ""
  return {
    push(text: string) {
      let start = 0
      for (let end = text.indexOf("\n"); end >= 0; end = text.indexOf("\n", start)) {
        onLine(visible(capped(partial + text.slice(start, end))))
        partial = ""
        start = end + 1
      }
      partial = capped(partial + text.slice(start))
    },
    end() {
      if (partial) onLine(visible(partial))
      partial = ""
    },
  }
}
