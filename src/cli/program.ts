import { Command } from "commander"
import { VERSION } from "../protocol/version"
import { accept } from "./accept"
import { attest, attestations } from "./attest"
import { checkpoints, restore } from "./checkpoints"
import { code } from "./code"
import { cost } from "./cost"
import { debate } from "./debate"
import { diff } from "./diff"
import { doctor } from "./doctor"
import { gate } from "./gate"
import { goal } from "./goal"
import { horizon } from "./horizon"
import { init } from "./init"
import { installCommands } from "./install"
import { memory } from "./memory"
import { models } from "./models"
import { preCommit } from "./pre-commit"
import { prePush } from "./pre-push"
import { receipts } from "./receipts"
import { resume } from "./resume"
import { scores } from "./scores"
import { scripts } from "./scripts"
import { storage } from "./storage"
import { task } from "./task"
import { trace } from "./trace"
import { transcript } from "./transcript"
import { redo, undo } from "./undo"
import { verify } from "./verify"

const GROUPS = {
  "Changes:": [trace, receipts, verify, gate, accept, resume, scores, preCommit],
  "Review:": [diff, undo, redo, checkpoints, restore, storage],
  "Larger work:": [task, goal, horizon, debate, transcript],
  "Evidence for other clones:": [attest, attestations, prePush],
  "Tools:": [memory, code, cost, models, scripts],
  "Setup:": [init, ...installCommands, doctor],
}

export const program = new Command("parallax")
  .description("Makes the OpenCode coding agent prove its changes.")
  .addHelpText("after", "\nExit codes: 0 for yes, 1 for no, 2 for wrong use or nothing to judge.")
  .version(VERSION)
  .exitOverride()

for (const [heading, commands] of Object.entries(GROUPS)) {
  program.commandsGroup(heading)
  for (const command of commands) program.addCommand(command)
}
program.helpCommand(true)

/** Wrong use of any subcommand must reach the caller, who gives our exit code. */
function inheritSettings(parent: Command) {
  for (const command of parent.commands) inheritSettings(command.copyInheritedSettings(parent))
}
inheritSettings(program)
