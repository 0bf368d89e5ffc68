import { isUtf8 } from "node:buffer"
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js"
import { parse, stringify } from "yaml"
import { messageOf, ParallaxError } from "../../../base/errors"
import { MEMORY_FORMAT, MemoryHeader, type StoredMemory } from "../../../protocol/memory"

const OPENING = /^\s*---[ \t]*\n/
const CLOSING = /^[ \t]*---[ \t]*$/m
const CONFLICT = /^<{7} /m
const Versioned = MemoryHeader.pick({ format: true })

export const hasConflictMarkers = (text: string) => CONFLICT.test(text) && /^>{7} /m.test(text)

export const tidy = (text: string) => text.replace(/\r\n?/g, "\n").trim()

export function formatEntry({ text, kind, source, created, files }: StoredMemory): string {
  const header = { format: MEMORY_FORMAT, kind, source, created, ...(Object.keys(files).length > 0 && { files }) }
  return `---\n${stringify(header, { lineWidth: 0 })}---\n\n${text}\n`
}

const damaged = (cause: string) => new ParallaxError(cause, "CORRUPT_DATA")

/** A file with no front matter is an entry too. What it throws reads on from the file's name. */
export function parseEntry(id: string, bytes: Uint8Array): StoredMemory {
  const decoded = legacyHookDecode(bytes)
  const isGarbled = decoded.includes("\0") || (decoded.includes("\uFFFD") && !isUtf8(bytes))
  if (isGarbled) throw damaged("is not UTF-8 text. Save it as UTF-8.")
  const content = tidy(decoded)
  if (hasConflictMarkers(content)) throw damaged("has merge conflict markers. Resolve the conflict.")
  const opening = OPENING.exec(content)
  const rest = content.slice(opening?.[0].length)
  const closing = opening && CLOSING.exec(rest)
  if (opening && !closing) throw damaged("has front matter with no end. Put a line of --- after it.")
  const header = parseHeader(closing ? rest.slice(0, closing.index) : "")
  const text = closing ? rest.slice(closing.index + closing[0].length).trim() : content
  if (!text) throw damaged("has no text. Write some, or delete the file.")
  const time = Date.parse(header.created ?? "")
  return {
    id,
    text,
    kind: header.kind?.toLowerCase() ?? "note",
    source: header.source ?? "written by hand",
    created: Number.isNaN(time) ? null : new Date(time).toISOString(),
    files: header.files ?? {},
  }
}

function parseHeader(yaml: string) {
  let fields: unknown
  try {
    // With this schema every value is text, so a fingerprint of digits stays as it is.
    fields = parse(yaml, { schema: "failsafe", logLevel: "error", uniqueKeys: false }) ?? {}
  } catch (error) {
    throw damaged(`has front matter that is not YAML (${messageOf(error).split(" at line")[0]}). Correct it.`)
  }
  const { format } = Versioned.safeParse(fields).data ?? {}
  if (format !== undefined && format > MEMORY_FORMAT)
    throw new ParallaxError(
      `has format ${format}, and this version reads ${MEMORY_FORMAT}. Update Parallax.`,
      "UNSUPPORTED",
    )
  const { data, error } = MemoryHeader.safeParse(fields)
  if (data) return data
  const [issue] = error.issues
  throw damaged(`has wrong front matter (${issue?.path.join(".") || "fields"}: ${issue?.message}). Correct it.`)
}
