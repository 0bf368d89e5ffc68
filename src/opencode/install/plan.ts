// What install, update and uninstall would change in one place. Nothing here writes.
import { basename, dirname, isAbsolute, relative, sep } from "node:path"
import { pathToFileURL } from "node:url"
import { ParallaxError } from "../../base/errors"
import type { Generation } from "../program/program"
import type { ConfigFile } from "./config-file"
import type { Place } from "./places"
import type { InstallRecord } from "./record"
import { type Entry, isReadBy, type Registrations, survey, type Survey } from "./registrations"

export interface Change {
  action: "add" | "remove" | "delete"
  file: string
  /** The plugin entry that is added or removed. A file that is deleted has none. */
  entry?: string
}

export class Plan {
  readonly changes: Change[] = []
  /** Null forgets a file's record. */
  readonly records = new Map<string, InstallRecord | null>()
  private readonly configs: Map<string, ConfigFile>

  private constructor(readonly found: Survey) {
    this.configs = new Map(found.configs.map((config) => [config.path, config]))
  }

  /** Any of the place's configs may hold an entry, so one that cannot be read stops the plan. */
  static async for(place: Place): Promise<Plan> {
    const found = await survey(place)
    if (found.errors.length > 0) throw found.errors[0]
    return new Plan(found)
  }

  get edits() {
    return this.found.configs
      .map(({ path, text }) => ({ path, before: text, after: this.config(path).text }))
      .filter(({ before, after }) => before !== after)
  }

  /** Leaves one entry of ours, which names `plugin`, in the list that this generation reads. */
  register(generation: Generation, plugin: string, root: string): { file: string; entry: string } {
    const { ours, place } = this.found
    const usable = ours.filter((entry) => entry.generation === generation && isReadBy(generation, entry))
    const kept = usable.find(({ folder }) => folder === plugin) ?? usable[0]
    const options = ours.map((entry) => this.listed(entry).options).find(Boolean)
    const file = kept?.file ?? this.fileFor(generation)
    for (const entry of ours) if (entry !== kept) this.takeBack(entry)
    // A file that the user wrote by hand, such as index.js, loads on OpenCode 1 only.
    if (kept?.folder === plugin && !kept.entry.endsWith(".js")) return { file, entry: kept.entry }

    const entry = place.scope === "project" ? entryInProject(plugin, root, file) : pathToFileURL(plugin).href
    const config = this.config(file)
    if (kept) {
      this.configs.set(file, config.replace(this.listed(kept), entry))
      this.records.set(file, { format: 1, hadList: true, ...this.found.records.get(file), entry })
      this.changes.push({ action: "remove", file, entry: kept.entry })
    } else {
      this.configs.set(file, config.add(generation, entry, options))
      const blank = config.hasObject ? undefined : { text: config.text }
      this.records.set(file, { format: 1, entry, hadList: config.hasList(generation), blank })
    }
    this.changes.push({ action: "add", file, entry })
    return { file, entry }
  }

  unregister() {
    for (const entry of this.found.ours) this.takeBack(entry)
  }

  /** What `removePredecessor` would do. */
  get predecessorChanges(): Change[] {
    const { entries, files } = this.found.predecessor
    return [
      ...entries.map(({ file, entry }) => ({ action: "remove" as const, file, entry })),
      ...files.filter(({ unmodified }) => unmodified).map(({ path }) => ({ action: "delete" as const, file: path })),
    ]
  }

  removePredecessor() {
    for (const entry of this.found.predecessor.entries)
      this.configs.set(entry.file, this.config(entry.file).remove(this.listed(entry)))
    this.changes.push(...this.predecessorChanges)
  }

  /** What is left of `all` that this plan does not deal with. */
  leaves({ ours, predecessor, errors, turnedOffIn }: Registrations): Registrations {
    const stays = (file: string, entry?: string) =>
      !this.changes.some((one) => one.file === file && one.entry === entry)
    // A new entry comes last in its list.
    const isOverruled = this.changes.length === 1 && this.changes[0]?.file === turnedOffIn
    return {
      turnedOffIn: isOverruled ? undefined : turnedOffIn,
      ours: ours.filter(({ file }) => !this.configs.has(file)),
      predecessor: {
        entries: predecessor.entries.filter(({ file, entry }) => stays(file, entry)),
        files: predecessor.files.filter(({ path }) => stays(path)),
      },
      errors,
    }
  }

  /** Removes an entry of ours, and the list and the file too if they were made for it. */
  private takeBack(entry: Entry) {
    const { file, generation } = entry
    const record = this.found.records.get(file)
    let config = this.config(file).remove(this.listed(entry))
    if (record?.entry === entry.entry && !config.plugins.some(({ spec }) => spec === record.entry)) {
      if (!record.hadList) config = config.withoutEmptyList(generation)
      if (record.blank) config = config.withoutFrame(record.blank.text)
      this.records.set(file, null)
    }
    this.configs.set(file, config)
    this.changes.push({ action: "remove", file, entry: entry.entry })
  }

  /** A second `plugin` list could replace the user's, so the last file that has one gets the entry. */
  private fileFor(generation: Generation): string {
    const configs = [...this.configs.values()]
    const current = configs.filter(({ path }) => basename(path) !== "config.json")
    const config =
      (generation === "v1" ? configs : current).findLast((one) => one.hasList(generation)) ??
      current.findLast(({ text }) => text !== null) ??
      current[0]
    if (!config) throw new ParallaxError("There is no OpenCode config file to write to.")
    return config.path
  }

  private config(file: string): ConfigFile {
    const config = this.configs.get(file)
    if (!config) throw new Error(`${file} is not in this plan.`)
    return config
  }

  private listed({ file, generation, entry }: Entry) {
    const listed = this.config(file).plugins.findLast((one) => one.generation === generation && one.spec === entry)
    if (!listed) throw new Error(`${entry} is not in ${file}.`)
    return listed
  }
}

/** A copy inside the project is named by a relative path, which holds in every clone. */
function entryInProject(plugin: string, root: string, file: string) {
  const fromRoot = relative(root, plugin)
  if (fromRoot.split(sep)[0] === ".." || isAbsolute(fromRoot)) return pathToFileURL(plugin).href
  const path = relative(dirname(file), plugin).replaceAll(sep, "/")
  return path.startsWith("../") ? path : `./${path}`
}
