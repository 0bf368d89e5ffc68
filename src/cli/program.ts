import { Command } from "commander"
import { VERSION } from "../protocol/version"

/** The file that has each command. Loading them all would take longer than most commands do. */
const GROUPS: Record<string, Record<string, () => Promise<object>>> = {
  "Everyday:": {
    verify: () => import("./verify"),
    prove: () => import("./prove"),
    diff: () => import("./diff"),
    accept: () => import("./accept"),
    undo: () => import("./undo"),
  },
  "Evidence:": {
    trace: () => import("./trace"),
    receipts: () => import("./receipts"),
    gate: () => import("./gate"),
    confinement: () => import("./confinement"),
    resume: () => import("./resume"),
    scores: () => import("./scores"),
    "pre-commit": () => import("./pre-commit"),
  },
  "Earlier versions of your files:": {
    redo: () => import("./undo"),
    checkpoints: () => import("./checkpoints"),
    restore: () => import("./checkpoints"),
    storage: () => import("./storage"),
  },
  "Larger work:": {
    task: () => import("./task"),
    goal: () => import("./goal"),
    horizon: () => import("./horizon"),
    debate: () => import("./debate"),
    transcript: () => import("./transcript"),
  },
  "Evidence for other clones:": {
    attest: () => import("./attest"),
    attestations: () => import("./attest"),
    "pre-push": () => import("./pre-push"),
  },
  "Tools:": {
    memory: () => import("./memory"),
    code: () => import("./code"),
    cost: () => import("./cost"),
    models: () => import("./models"),
    scripts: () => import("./scripts"),
  },
  "Setup:": {
    init: () => import("./init"),
    install: () => import("./install"),
    uninstall: () => import("./install"),
    status: () => import("./install"),
    update: () => import("./install"),
    doctor: () => import("./doctor"),
  },
}

/** With the first argument, it has only the command which that names. Help and wrong use get them all. */
export async function loadProgram(first = "") {
  const program = new Command("parallax")
    .description(
      "Makes the OpenCode coding agent prove its changes. With no command, it says whether you are green, why, and the next step.",
    )
    .addHelpText("after", "\nExit codes: 0 for yes, 1 for no, 2 for wrong use or nothing to judge.")
    .version(VERSION)
    .exitOverride()
  const isKnown = Object.values(GROUPS).some((files) => Object.hasOwn(files, first))
  for (const [heading, files] of Object.entries(GROUPS)) {
    program.commandsGroup(heading)
    for (const [name, load] of Object.entries(files))
      if (!isKnown || name === first) program.addCommand(withJson(commandIn(await load(), name)))
  }
  inheritSettings(program.helpCommand(true))
  return program
}

function withJson(command: Command) {
  if (command.commands.length === 0) command.option("--json", "print JSON")
  command.commands.forEach(withJson)
  return command
}

function commandIn(file: object, name: string) {
  for (const one of Object.values(file).flat()) if (one instanceof Command && one.name() === name) return one
  throw new Error(`No file has the command ${name}`)
}

/** Wrong use of any subcommand must reach the caller, who gives our exit code. */
function inheritSettings(parent: Command) {
  for (const command of parent.commands) inheritSettings(command.copyInheritedSettings(parent))
}
