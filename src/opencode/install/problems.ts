import type { Generation } from "../program/program"
import { LIST_KEYS } from "./config-file"
import { PREDECESSOR } from "./identify"
import { MANIFEST } from "./predecessor"
import { type Entry, isReadBy, type OurEntry, type Registrations } from "./registrations"

interface Problem {
  code: "broken-config" | "missing" | "not-read" | "out-of-step" | "predecessor" | "predecessor-files" | "turned-off"
  /** Names the cause and the way out. */
  message: string
}

const run = (command: string, { flags }: Pick<Entry, "flags">) =>
  flags === null ? "Edit that file." : `Run \`parallax ${[command, flags].join(" ").trim()}\`.`

/** Files that the predecessor left behind are worth a warning, but stop nothing. */
export const willLoad = (entries: OurEntry[], problems: Problem[], generation: Generation) =>
  entries.some((entry) => isReadBy(generation, entry)) && problems.every(({ code }) => code === "predecessor-files")

/** What stands between these registrations and one Parallax, of `version`, acting in an OpenCode of `generation`. */
export function problemsOf(found: Registrations, generation: Generation, version: string) {
  const { ours, predecessor, errors, turnedOffIn } = found
  const problems: Problem[] = errors.map((message) => ({ code: "broken-config", message }))
  problems.push(...ours.flatMap((entry) => problemOf(entry, generation, version) ?? []))
  if (turnedOffIn && generation === "v2") {
    const message = `${turnedOffIn} turns Parallax off, with "-parallax" or "-*" among its plugins. Remove that entry.`
    problems.push({ code: "turned-off", message })
  }
  const effect = generation === "v1" ? "Parallax stands aside while that loads" : "OpenCode 2 cannot load it"
  for (const entry of predecessor.entries) {
    const message = `${entry.file} lists ${entry.entry}, and ${effect}. ${run("install --yes", entry)}`
    problems.push({ code: "predecessor", message })
  }
  for (const file of predecessor.files) {
    const { path, loads, unmodified } = file
    // These go with the entry, or with the files that they list.
    const isImplied = unmodified && !loads && (predecessor.entries.length > 0 || path.endsWith(MANIFEST))
    if (isImplied) continue
    const fix = unmodified ? run("install --yes", file) : "It may hold edits of yours, so move or delete it yourself."
    const message = `${path} is left from ${PREDECESSOR}, and ${loads ? effect : "it may override Parallax's prompts"}. ${fix}`
    problems.push({ code: loads ? "predecessor" : "predecessor-files", message })
  }
  return problems
}

function problemOf(entry: OurEntry, generation: Generation, version: string): Problem | undefined {
  const problem = (code: Problem["code"], text: string) => ({
    code,
    message: `${entry.file} ${text}. ${run("update", entry)}`,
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
