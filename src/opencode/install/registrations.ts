// What is registered with OpenCode, and where. Nothing here writes.
import { realpath } from "node:fs/promises"
import { basename, dirname } from "node:path"
import { messageOf } from "../../base/errors"
import type { Generation } from "../program/program"
import { ConfigFile } from "./config-file"
import { identify, pathOfSpec } from "./identify"
import { type Place, placesInForce, type Scope, type Where } from "./places"
import { type Leftover, leftoversIn } from "./predecessor"
import { type InstallRecord, readRecord } from "./record"

/** In OpenCode 2, an entry can name loaded plugins by their id. With a minus it turns them off. */
const SELECTS_US = /^-?(parallax|\*)$/

type Located = Pick<Place, "scope" | "flags">

export interface Entry extends Located {
  file: string
  /** Whose list it is in. OpenCode 2 reads both; OpenCode 1 only its own. */
  generation: Generation
  entry: string
  /** OpenCode 1 does not see it: a later file's `plugin` list replaces this one. */
  shadowed: boolean
}

export interface OurEntry extends Entry {
  folder: string
  version: string | null
  state: "present" | "older" | "missing"
}

export interface Registrations {
  ours: OurEntry[]
  predecessor: { entries: Entry[]; files: (Leftover & Located)[] }
  /** The config whose `-parallax` has the last word in OpenCode 2. */
  turnedOffIn?: string
  /** A message for each config that could not be read. */
  errors: string[]
}

export interface Survey extends Omit<Registrations, "errors" | "turnedOffIn"> {
  place: Place
  configs: ConfigFile[]
  records: Map<string, InstallRecord>
  /** The entries that turn our plugin on or off in OpenCode 2, in order. */
  switches: { file: string; isOn: boolean }[]
  errors: unknown[]
}

/** Our entries and the predecessor's, in every config that an OpenCode started in `root` reads. */
export async function readRegistrations(where: Where): Promise<Registrations> {
  const surveys = await Promise.all((await placesInForce(where)).map(survey))
  // OpenCode reads the user's configs, and then the project's from the outermost folder in.
  const inScope = (scope: Scope) => surveys.filter(({ place }) => place.scope === scope)
  const last = [...inScope("global"), ...inScope("project").reverse()].flatMap(({ switches }) => switches).at(-1)
  return {
    turnedOffIn: last && !last.isOn ? last.file : undefined,
    ours: surveys.flatMap(({ ours }) => ours),
    predecessor: {
      entries: surveys.flatMap(({ predecessor }) => predecessor.entries),
      files: surveys.flatMap(({ predecessor }) => predecessor.files),
    },
    errors: surveys.flatMap(({ errors }) => errors.map(messageOf)),
  }
}

/** Whether that OpenCode loads the entry. */
export const isReadBy = (generation: Generation, entry: Entry) =>
  generation === "v2" ? basename(entry.file) !== "config.json" : entry.generation === "v1" && !entry.shadowed

export async function survey(place: Place): Promise<Survey> {
  const { scope, flags } = place
  const errors: unknown[] = []
  function noted(error: unknown) {
    errors.push(error)
    return []
  }
  const configs = (
    await Promise.all((await distinct(place.files)).map((file) => ConfigFile.read(file).catch(noted)))
  ).flat()
  const found: Survey = {
    place,
    configs,
    errors,
    records: new Map(),
    switches: [],
    ours: [],
    predecessor: { entries: [], files: [] },
  }

  for (const [index, config] of configs.entries()) {
    const file = config.path
    const record = await readRecord(file)
    if (record) found.records.set(file, record)
    const isReplaced = place.lastListWins && configs.slice(index + 1).some((later) => later.hasList("v1"))
    for (const { generation, spec } of config.plugins) {
      const entry = { scope, flags, file, generation, entry: spec, shadowed: isReplaced && generation === "v1" }
      const identity = await identify(spec, dirname(file))
      if ((identity.kind === "parallax" || SELECTS_US.test(spec)) && isReadBy("v2", entry))
        found.switches.push({ file, isOn: !spec.startsWith("-") })
      if (identity.kind === "predecessor") found.predecessor.entries.push(entry)
      else if (identity.kind === "parallax")
        found.ours.push({ ...entry, folder: identity.folder, version: identity.version, state: identity.state })
      else if (spec === record?.entry)
        found.ours.push({ ...entry, folder: pathOfSpec(spec, dirname(file)) ?? spec, version: null, state: "missing" })
    }
  }
  const files = place.folder ? await leftoversIn(place.folder, found.predecessor.entries.length > 0).catch(noted) : []
  found.predecessor.files = files.map((file) => ({ ...file, scope, flags }))
  return found
}

/** One name for each file, where one config is a link to another. */
async function distinct(files: string[]) {
  const real = await Promise.all(files.map((file) => realpath(file).catch(() => file)))
  return files.filter((_, index) => real.lastIndexOf(real[index] ?? "") === index)
}
