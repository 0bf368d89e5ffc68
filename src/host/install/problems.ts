import type { Generation } from "../program"
import { LIST_KEYS } from "./config-file"
import { PREDECESSOR } from "./identify"
import { type Entry, isReadBy, type OurEntry, type Registrations } from "./registrations"

export interface Problem {
  code: "broken-config" | "missing" | "not-read" | "out-of-step" | "predecessor" | "predecessor-files"
  /** Names the cause and the way out. */
  message: string
}

const command = (name: string, { scope }: Entry) => `\`parallax ${name}${scope === "project" ? " --project" : ""}\``

/** What stands between these registrations and one Parallax, of `version`, acting in an OpenCode of `generation`. */
export function problemsOf({ ours, predecessor, errors }: Registrations, generation: Generation, version: string) {
  const problems: Problem[] = errors.map((message) => ({ code: "broken-config", message }))
  problems.push(...ours.flatMap((entry) => problemOf(entry, generation, version) ?? []))
  for (const entry of predecessor.entries) {
    const message = `${entry.file} lists ${entry.entry}, and Parallax stands aside while that loads. ${command("install --yes", entry)} removes it.`
    problems.push({ code: "predecessor", message })
  }
  for (const { path, loads, unmodified } of predecessor.files) {
    // The rest go with the entry.
    if (unmodified && !loads && predecessor.entries.length > 0) continue
    const effect = loads ? "Parallax stands aside while it loads" : "it may override Parallax's own prompts"
    const fix = unmodified
      ? "`parallax install --yes` removes it"
      : "It may hold edits of yours, so move or delete it yourself"
    const message = `${path} is left from ${PREDECESSOR}, and ${effect}. ${fix}.`
    problems.push({ code: loads ? "predecessor" : "predecessor-files", message })
  }
  return problems
}

function problemOf(entry: OurEntry, generation: Generation, version: string): Problem | undefined {
  const problem = (code: Problem["code"], text: string) => ({
    code,
    message: `${entry.file} ${text}. Run ${command("update", entry)}.`,
  })
  if (entry.state === "missing") return problem("missing", `names ${entry.folder}, which is gone`)
  if (!isReadBy(generation, entry)) {
    const why = entry.shadowed
      ? "a later config file replaces that list"
      : `OpenCode ${generation} does not read it there`
    return problem("not-read", `has Parallax in "${LIST_KEYS[entry.generation]}", and ${why}`)
  }
  if (entry.state === "older" || entry.version !== version) {
    const which =
      entry.version && entry.version !== version ? `Parallax ${entry.version}` : "an older build of Parallax"
    return problem("out-of-step", `names ${which}, and this is ${version}`)
  }
}
