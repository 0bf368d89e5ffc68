import { CommanderError } from "commander"
import { hasCode, messageOf, statusOfError } from "../base/errors"
import { requireShortCommandLine } from "./input"
import { CANNOT_SAY, warn, YES } from "./output"
import { loadProgram } from "./program"

// A reader such as `head` may leave early, and that changes no answer.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) throw error
})

// Should the process ever run dry before a command has answered, that must not read as yes.
process.exitCode = CANNOT_SAY
const hasNoCommand = process.argv.slice(2).every((word) => word === "--json")
const loading = hasNoCommand ? import("./state").then(({ state }) => state) : loadProgram(process.argv[2])
loading.then((program) => program.hook("preAction", requireShortCommandLine).parseAsync()).catch(fail)

function fail(error: unknown) {
  // Commander has printed its own message, and throws after --help and --version too.
  const isCommanders = error instanceof CommanderError
  process.exitCode = isCommanders && error.exitCode === 0 ? YES : CANNOT_SAY
  if (process.exitCode === YES) return
  const status = isCommanders ? "INVALID_INPUT" : statusOfError(error)
  if (process.argv.includes("--json")) console.log(JSON.stringify({ error: messageOf(error), status }))
  if (!isCommanders) warn(messageOf(error))
}
