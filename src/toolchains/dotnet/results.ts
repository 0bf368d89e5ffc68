/** What the console and the TRX report of `dotnet test` have in common. */
import type { Place } from "../shared/place"
import type { Tally } from "../shared/tally"
import { brief, until } from "../shared/text"

const QUALIFIED = /^((?:[\w+`]+\.)+)(\w+(?:[ (<].*)?)$/s
const FRAME = /^\s*at .* in (.+):(?:line )?(\d{1,9})$/

/** A test's classes and title. Its file is found where the folders follow the namespace, as is usual. */
export function identify(displayName: string, place: Place, className = "") {
  const [, owner = "", title = displayName] = QUALIFIED.exec(displayName) ?? []
  const namespace = (className || owner).split(".").filter(Boolean)
  const classes = namespace.pop()?.split("+") ?? []
  const folders = [...namespace.map((_, start) => `${namespace.slice(start).join("/")}/`), ""]
  const files = folders.flatMap((folder) => ["cs", "fs", "vb"].map((end) => `${folder}${classes[0]}.${end}`))
  return { path: [...classes, title], file: classes[0] ? place.find(...files) : undefined }
}

export type Identity = ReturnType<typeof identify>

/** `lines` has the message and then the stack. */
export function explain({ path, file }: Identity, lines: string[], tally: Tally, place: Place) {
  const frames = lines.flatMap((text) => {
    const [, printed, line] = FRAME.exec(text) ?? []
    // A deterministic build writes the repository's root as /_/.
    return printed ? [{ file: printed.replace(/^\/_\//, () => place.root), line: Number(line) }] : []
  })
  tally.fail(path, brief(until(lines, /^\s*at /)), place.blame(frames, file))
}
