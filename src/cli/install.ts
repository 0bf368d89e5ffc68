import { Command, Option } from "commander"
import { uniq } from "es-toolkit"
import { ParallaxError } from "../base/errors"
import { printable } from "../base/words"
import { applyPlan } from "../opencode/install/apply"
import { PREDECESSOR } from "../opencode/install/identify"
import { placeOf } from "../opencode/install/places"
import { type Change, Plan } from "../opencode/install/plan"
import { problemsOf, willLoad } from "../opencode/install/problems"
import { readRegistrations } from "../opencode/install/registrations"
import { chooseGeneration, GENERATION_CHOICES, type GenerationChoice } from "../opencode/program/program"
import { VERSION } from "../protocol/version"
import { type JsonOption, NO, report, requirePerson, YES } from "./output"
import { pluginFolder } from "./plugin-folder"
import { askYesNo } from "./terminal"
import { findRoot } from "./root"

interface Options extends JsonOption {
  project?: boolean
  global?: boolean
  configDir?: string
  opencode?: string
  opencodeVersion: GenerationChoice
  dryRun?: boolean
  yes?: boolean
}

/** All four take the same options, so that a script can pass one set to each. */
const command = (name: string, description: string, action: (options: Options) => Promise<void>) =>
  new Command(name)
    .description(description)
    .addOption(new Option("--project", "this project's OpenCode config").conflicts(["global", "configDir"]))
    .option("--global", "your own OpenCode config (the default)")
    .option("--config-dir <path>", "the folder of that config, in place of OPENCODE_CONFIG_DIR or ~/.config/opencode")
    .addOption(
      new Option("--opencode-version <generation>", "which OpenCode it is for")
        .choices(GENERATION_CHOICES)
        .default("auto"),
    )
    .option("--opencode <path>", "the OpenCode program that auto asks")
    .option("--dry-run", "say what would change, and write nothing")
    .option("-y, --yes", `on install and update, remove ${PREDECESSOR} without asking`)
    .action(action)

export const installCommands = [
  command("install", "add Parallax to OpenCode's config", (options) => register("install", options)),
  command("uninstall", "take Parallax out of OpenCode's config", uninstall),
  command("status", "say where Parallax is registered with OpenCode, and whether it will load", status),
  command("update", "point the registration at this Parallax, after an upgrade", (options) =>
    register("update", options),
  ),
]

async function locate(options: Options) {
  // An unset shell variable must not turn into the user's real config.
  if (options.configDir?.trim() === "")
    throw new ParallaxError("--config-dir is empty. Give a folder, or leave the option out.", "INVALID_INPUT")
  const where = { root: await findRoot(process.cwd()), configDir: options.configDir }
  return { where, place: placeOf(options.project ? "project" : "global", where) }
}

const generationOf = ({ opencode, opencodeVersion }: Options) =>
  chooseGeneration({ program: opencode, generation: opencodeVersion, cwd: process.cwd() })

const notRegistered = ({ project }: Options) =>
  `Parallax is not in ${project ? "this project's" : "your"} OpenCode config. \`parallax install${project ? " --project" : ""}\` adds it.`

async function register(name: "install" | "update", options: Options) {
  if (!options.dryRun) requirePerson("change OpenCode's config")
  const { where, place } = await locate(options)
  const [plan, plugin, chosen] = await Promise.all([Plan.for(place), pluginFolder(), generationOf(options)])
  const [existing] = plan.found.ours
  if (name === "update" && !existing) {
    const json = { command: name, dryRun: !!options.dryRun, registered: false, changed: [], changes: [], backups: [] }
    return report(options, NO, { json, text: notRegistered(options) })
  }
  // An OpenCode that cannot be found today is no reason to move a working entry.
  const { generation, note } =
    name === "update" && existing && chosen.assumed ? { generation: existing.generation, note: null } : chosen

  const { file, entry } = plan.register(generation, plugin, where.root)
  if (await mayRemovePredecessor(plan, options)) plan.removePredecessor()
  const problems = problemsOf(plan.leaves(await readRegistrations(where)), generation, VERSION)
  const done = await carryOut(plan, options)

  const registered = !options.dryRun || !!existing
  const lines = [note, ...done.lines]
  if (plan.changes.length === 0) lines.push(`Parallax ${VERSION} is in ${file} already.`)
  else if (!options.dryRun)
    lines.push(
      `Parallax ${VERSION} is registered for OpenCode ${generation}. Restart OpenCode and choose the parallax agent.`,
    )
  report(options, YES, {
    json: {
      command: name,
      ...done.json,
      registered,
      version: VERSION,
      generation,
      note,
      configFile: file,
      entry,
      problems,
    },
    text: [...lines, ...problems.map(({ message }) => `Warning: ${message}`)].filter(Boolean).join("\n"),
  })
}

async function mayRemovePredecessor({ predecessorChanges }: Plan, options: Options) {
  if (predecessorChanges.length === 0 || options.yes) return options.yes
  if (options.json || options.dryRun || !process.stdin.isTTY) return false
  const lines = predecessorChanges.map((change) => `  ${describe(change, true)}`)
  console.log(printable([`${PREDECESSOR} is installed, and the two cannot work side by side.`, ...lines].join("\n")))
  return askYesNo("Remove it? A backup is kept.")
}

async function uninstall(options: Options) {
  if (!options.dryRun) requirePerson("change OpenCode's config")
  const { where, place } = await locate(options)
  const plan = await Plan.for(place)
  plan.unregister()
  const done = await carryOut(plan, options)
  const elsewhere = (await readRegistrations(where)).ours.filter(({ file }) => !place.files.includes(file))
  const outcome = plan.changes.length === 0 ? ["Parallax was not registered there. Nothing changed."] : []
  report(options, YES, {
    json: { command: "uninstall", ...done.json, registered: !!options.dryRun && plan.changes.length > 0, elsewhere },
    text: [...done.lines, ...outcome, ...elsewhere.map(({ file }) => `Parallax is still in ${file}.`)].join("\n"),
  })
}

async function status(options: Options) {
  const { where, place } = await locate(options)
  const [found, { generation, note }] = await Promise.all([readRegistrations(where), generationOf(options)])
  const isNarrowed = options.project || options.global || options.configDir
  const entries = found.ours.filter(({ file }) => !isNarrowed || place.files.includes(file))
  const problems = problemsOf({ ...found, ours: entries }, generation, VERSION)
  const registered = entries.length > 0
  const healthy = willLoad(entries, problems, generation)
  const lines = [
    `Parallax ${VERSION}, for OpenCode ${generation}`,
    note,
    ...entries.map(({ scope, file, entry }) => `Registered (${scope}) in ${file} as ${entry}`),
    !registered && found.errors.length === 0 && notRegistered(options),
    ...problems.map(({ message }) => `Warning: ${message}`),
  ]
  const { predecessor } = found
  report(options, healthy ? YES : NO, {
    json: {
      command: "status",
      healthy,
      registered,
      version: VERSION,
      generation,
      note,
      entries,
      predecessor,
      problems,
    },
    text: lines.filter(Boolean).join("\n"),
  })
}

async function carryOut(plan: Plan, options: Options) {
  const { changes } = plan
  const dryRun = !!options.dryRun
  const backups = dryRun ? [] : await applyPlan(plan)
  const changed = uniq(changes.map(({ file }) => file))
  const lines = changes.map((change) => describe(change, dryRun))
  const [first] = backups
  if (first) lines.push(`Backup: ${first}${backups.length > 1 ? ` and ${backups.length - 1} more beside it` : ""}`)
  return { json: { dryRun, changed, changes, backups }, lines }
}

function describe({ action, file, entry }: Change, isPlanned: boolean) {
  if (action === "add") return `${isPlanned ? "Would add" : "Added"} ${entry} to ${file}`
  if (action === "remove") return `${isPlanned ? "Would remove" : "Removed"} ${entry} from ${file}`
  return `${isPlanned ? "Would delete" : "Deleted"} ${file}`
}
