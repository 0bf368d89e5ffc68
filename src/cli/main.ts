#!/usr/bin/env node
import { CommanderError } from "commander"
import { hasCode, messageOf, statusOfError } from "../engine/errors"
import { printable } from "../engine/trace/render"
import { requireShortCommandLine } from "./input"
import { CANNOT_SAY } from "./output"
import { program } from "./program"

// A reader such as `head` may leave early, and that changes no answer.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) throw error
})

program.hook("preAction", requireShortCommandLine)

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
