import { CommanderError } from "commander"
import { hasCode, messageOf, statusOfError } from "../base/errors"
import { printable } from "../base/words"
import { requireShortCommandLine } from "./input"
import { CANNOT_SAY } from "./output"
import { loadProgram } from "./program"

// A reader such as `head` may leave early, and that changes no answer.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) throw error
})

// Should the process ever run dry before a command has answered, that must not read as yes.
process.exitCode = CANNOT_SAY
loadProgram(process.argv[2])
  .then((program) => program.hook("preAction", requireShortCommandLine).parseAsync())
  .catch((error: unknown) => {
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : CANNOT_SAY
    const isWrongUse = error instanceof CommanderError
    if (process.exitCode === CANNOT_SAY && process.argv.includes("--json"))
      console.log(
        JSON.stringify({ error: messageOf(error), status: isWrongUse ? "INVALID_INPUT" : statusOfError(error) }),
      )
    if (!isWrongUse) console.error(`parallax: ${printable(messageOf(error))}`)
  })
