import { inBytes } from "../base/limits"

const HEADER = /^Content-Length: (\d{1,16})\r\n\r\n/
const LONGEST_HEADER = 64

/**
 * Follows a stream of messages, and says why it must end, if it must. vscode-jsonrpc would hold a message of any
 * size, and search a header that never ends in quadratic time.
 */
export function frameChecker(limit: () => number) {
  let header = ""
  let bodyLeft = 0
  return (chunk: Buffer): string | undefined => {
    for (let at = 0; at < chunk.length;) {
      if (bodyLeft > 0) {
        const taken = Math.min(bodyLeft, chunk.length - at)
        bodyLeft -= taken
        at += taken
        continue
      }
      const text = header + chunk.toString("latin1", at, at + LONGEST_HEADER)
      const found = HEADER.exec(text)
      if (!found) {
        header = text
        return text.length >= LONGEST_HEADER ? "a message has no Content-Length" : undefined
      }
      at += found[0].length - header.length
      header = ""
      bodyLeft = Number(found[1])
      if (bodyLeft > limit()) return `a message is larger than ${inBytes(limit())}`
    }
  }
}
