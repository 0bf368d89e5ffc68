#!/usr/bin/env node
import { Command, CommanderError } from "commander"
import { hasCode, messageOf, statusOfError } from "../engine/errors"
import { printable } from "../engine/trace/render"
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
import { CANNOT_SAY } from "./output"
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

const program = new Command("parallax")
  .description("Makes the OpenCode coding agent prove its changes.")
  .addHelpText("after", "\nExit codes: 0 for yes, 1 for no, 2 for wrong use or nothing to judge.")
  .version(VERSION)
  .exitOverride()
const loop = [trace, receipts, verify, gate, accept, resume, scores, preCommit, init, ...installCommands]
const travel = [attest, attestations, prePush]
const review = [diff, undo, redo, checkpoints, restore, storage]
for (const command of [...loop, ...review, ...travel, memory, debate, transcript, horizon, task]) {
  program.addCommand(command)
}
program.addCommand(doctor)
const packs = [code, goal, cost, models, scripts]
for (const command of packs) program.addCommand(command)

/** Wrong use of any subcommand must end here, with our exit code. */
function inheritSettings(parent: Command) {
  for (const command of parent.commands) inheritSettings(command.copyInheritedSettings(parent))
}
inheritSettings(program)

// A reader such as `head` may leave early, and that changes no answer.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) throw error
})

// Should the process ever run dry before a command has answered, that must not read as yes.
process.exitCode = CANNOT_SAY
program.parseAsync().catch((error: unknown) => {
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : CANNOT_SAY
  const isWrongUse = error instanceof CommanderError
  if (process.exitCode === CANNOT_SAY && process.argv.includes("--json"))
    console.log(
      JSON.stringify({ error: messageOf(error), status: isWrongUse ? "INVALID_INPUT" : statusOfError(error) }),
    )
  if (!isWrongUse) console.error(`parallax: ${printable(messageOf(error))}`)
})
