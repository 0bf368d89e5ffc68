/** What becomes of a step of CI that runs the tests of a discovered check. */
import { isWithin } from "../../../base/files/paths"
import { type Check, commandLine } from "../../../protocol/checks"
import { toolchainOf } from "../../../toolchains"
import type { Command } from "./follow"

/** The discovered checks that run a command's tests, for a runner that has one suite in a folder. */
export function testChecksFor({ kind, tool, toolchain, dir }: Command, checks: Check[]) {
  if (kind !== "test" || !tool || tool.suite) return []
  const overlaps = (check: Check) => isWithin(dir, check.dir) || isWithin(check.dir, dir)
  return checks.filter((check) => check.runsTests && toolchainOf(check) === toolchain && overlaps(check))
}

const widerOptionsOf = ({ tool, words }: Command) =>
  (tool?.widens && words.join(" ").match(tool.widens)?.join(" ").trim().split(/ +/)) ?? []

const choiceOf = ({ tool, words }: Command) => tool?.builds?.choiceIn(words) ?? []

export class FoundTests {
  readonly checks: Check[]
  /** The same tests, compiled from other code. */
  readonly otherBuilds: Check[] = []
  /** By a check's id, the choice of code for which it stands. The first step that it can serve decides. */
  private readonly choices = new Map<string, string>()

  constructor(chosen: Check[]) {
    this.checks = [...chosen]
  }

  /** Gives the options of the command that no check has, if any. */
  take(command: Command, canRun: boolean): string | undefined {
    const [stricter] = command.tool?.stricter?.exec(command.words.join(" ")) ?? []
    const lacking = testChecksFor(command, this.checks).map((check) => {
      const options = command.tool?.builds ? choiceOf(command) : widerOptionsOf(command)
      const isServed = canRun ? this.serve(command, check) : options.every((option) => check.args.includes(option))
      return isServed ? stricter : options.join(" ")
    })
    return lacking.find(Boolean)
  }

  /** Widens the check to run what the command does, or adds another build. False where neither can be done. */
  private serve(command: Command, check: Check) {
    const [options, choice] = [widerOptionsOf(command), choiceOf(command).join(" ")]
    const canWiden = !check.namedIn && check.dir === command.dir
    const standsFor = this.choices.get(check.id) ?? (canWiden && choice === options.join(" ") ? choice : "")
    if (command.tool?.builds && standsFor !== choice) {
      const call = { command: check.command, args: command.tool.builds.argumentsFor(command.words) }
      const { dir, files: namedIn } = command
      const id = `${dir}:ci:${commandLine(call)}`
      this.otherBuilds.push({ ...check, ...call, id, dir, namedIn, needs: [call.command] })
      return true
    }
    this.choices.set(check.id, choice)
    if (options.every((option) => check.args.includes(option))) return true
    if (canWiden)
      this.checks[this.checks.indexOf(check)] = { ...check, args: [...check.args, ...options], namedIn: command.files }
    return canWiden
  }
}
