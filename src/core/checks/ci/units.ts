/** Between checks and the commands that they come down to. */
import { uniq } from "es-toolkit"
import { isWithin } from "../../../base/files/paths"
import { quote } from "../../../base/shell-line"
import { type Check, commandLine, nameOf } from "../../../protocol/checks"
import type { Project } from "../../../toolchains/toolchain"
import { type Command, type Unit, unitsOf } from "./follow"

const isWork = ({ kind }: Command) => kind !== "idle"

export async function commandsOfCheck(check: Check, project: Project): Promise<Command[]> {
  const line = check.shell ? check.command : [check.command, ...check.args].map(quote).join(" ")
  const units = await unitsOf(line, { dir: check.dir, env: check.env ?? {}, files: [] }, project)
  return units.flatMap(({ commands }) => commands).filter(isWork)
}

export function textOfUnit({ commands, script }: Unit) {
  const { dir = ".", written = [] } = commands[0] ?? {}
  return nameOf(script ?? { command: written.join(" "), args: [], dir })
}

/** Runs one command by itself. A shell is needed only to expand a pattern. */
export function checkOfCommand({ words, written: given, dir, env, kind, tool }: Command): Check {
  const added = tool?.adds?.filter((option) => !words.some((word) => word.startsWith(option.replace(/=.*/, "")))) ?? []
  const [command = "", ...args] = [...words, ...added]
  const written = [...given, ...added]
  const hasPattern = written.some((word) => /[*?{[]/.test(word.replace(/'[^']*'|"[^"]*"/g, "")))
  const call = hasPattern ? { command: written.join(" "), args: [], shell: true } : { command, args }
  const id = `${dir}:ci:${commandLine(call)}`
  const needs = [command]
  return {
    id,
    ...call,
    dir,
    ecosystem: "ci",
    runsTests: kind === "test",
    needs,
    ...(Object.keys(env).length > 0 && { env }),
  }
}

export function checkOf({ commands, script }: Unit): Check {
  const working = commands.filter(isWork)
  const [first] = working
  const check = script ?? (first && checkOfCommand(first))
  if (!check) throw new Error("A step with no command cannot be a check")
  const programs = working.flatMap(({ dir, tool, words }) => (dir === check.dir ? (tool?.needs ?? words[0] ?? []) : []))
  return {
    ...check,
    runsTests: working.some(({ kind }) => kind === "test"),
    namedIn: uniq(working.flatMap(({ files }) => files)),
    needs: uniq([...(script ? [script.command] : []), ...programs]),
  }
}

/** Outer checks first, since they may build what the inner ones load, and without those that an outer one runs. */
export async function withoutRepeats(checks: Check[], project: Project): Promise<Check[]> {
  const isAround = (outer: Check, inner: Check) => outer.dir !== inner.dir && isWithin(outer.dir, inner.dir)
  const outer = checks.filter((check) => checks.some((inner) => isAround(check, inner)))
  const keyOf = ({ dir, words }: Command) => JSON.stringify([dir, words])
  const inOuter = new Set<string>()
  const kept: Check[] = []
  for (const check of uniq([...outer.toSorted((a, b) => a.dir.length - b.dir.length), ...checks])) {
    const commands = outer.length > 0 ? await commandsOfCheck(check, project) : []
    if (commands.length > 0 && commands.every((command) => inOuter.has(keyOf(command)))) continue
    for (const command of commands) if (isAround(check, { ...check, dir: command.dir })) inOuter.add(keyOf(command))
    kept.push(check)
  }
  return kept
}
