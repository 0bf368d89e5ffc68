import type { Location, Place } from "../../shared/place"
import { brief, indentOf, position } from "../../shared/text"
import { jsFrame } from "./frames"

export type Details = Map<string, string[]>

const unquoted = (value: string) => (/^(['"`]).*\1$/.test(value) ? value.slice(1, -1) : value)

/** The top-level fields of a result's block. It looks like YAML, but runners print what no parser accepts. */
export function readDetails(lines: string[]): Details {
  const details: Details = new Map()
  const indent = indentOf(lines[0] ?? "")
  let values: string[] = []
  for (const line of lines) {
    const field = indentOf(line) === indent && /^(\w+): *(.*)$/s.exec(line.slice(indent))
    if (!field) {
      values.push(line.trim().replace(/ \|-$/, ""))
      continue
    }
    const [, key = "", value = ""] = field
    values = /^[|>]?-?$/.test(value) ? [] : [unquoted(value)]
    details.set(key, values)
  }
  return details
}

export function messageOf(details: Details) {
  const told = brief(["error", "message", "details", "diff"].flatMap((key) => details.get(key) ?? []))
  const compared = ["expected", "actual"].flatMap((key) => {
    const value = details.get(key)
    return value?.length === 1 ? [`${key}: ${value[0]}`] : []
  })
  return [told, ...compared].join("\n")
}

export function locationOf(details: Details, place: Place): Location {
  const declared = position(details.get("location")?.[0] ?? "")
  const stack = [...(details.get("at") ?? []), ...(details.get("stack") ?? [])]
  const frames = stack.flatMap((line) => jsFrame(line.replace(/^at /, "")))
  return place.blame([...frames, ...declared], place.blame(declared).file)
}
