import { resolve } from "node:path"
import { stripVTControlCharacters } from "node:util"
import type { Launcher } from "../../base/confinement"
import { messageOf, ParallaxError } from "../../base/errors"
import { byDriveLetter } from "../../base/process/network-drive"
import { isReachable } from "../../base/process/programs"
import { type Ending, supervise } from "../../base/process/supervise"
import { type Check, type CheckRun, commandLine, type Environment } from "../../protocol/checks"
import { toolchainOf, TOOLCHAINS } from "../../toolchains"
import type { CleanUp } from "../../toolchains/running"
import { createCondenser } from "./condense"
import { checkEnvironment } from "./environment"
import { watchJUnit } from "./junit-files"
import { Launched } from "./launch"
import { openLog } from "./log"
import { outcomeOf } from "./outcome"
import { findProgram } from "./program"
import { createOutputReader } from "./reports"
import { combine, missedCoverageFloor } from "./reports/causes"
import { type Secret, Secrets } from "./secrets"
import { argumentsToStart, withOwnTools } from "./shell"
import { Silence, type TimeLimits } from "./time-limits"

export interface RunOptions extends TimeLimits {
  root: string
  env: Environment
  logFile?: string
  signal?: AbortSignal
  /** Stands in the log above the command. */
  note?: string
  onOutput?: (text: string) => void
  /** The real root, when `root` is a scratch copy. */
  dependenciesRoot?: string
  launcher?: Launcher
  /** Those in the project's files. Those in `env` are found here. */
  secrets?: Secret[]
}

const OUTPUT_CHARS = 16_384

async function execute(
  check: Check,
  options: RunOptions & { onSound: () => void },
  { safeLength }: Secrets,
  launched: Launched,
  onText: (text: string) => Promise<void>,
): Promise<Ending> {
  const { root, dependenciesRoot = root, timeoutMs, signal, onSound } = options
  const listener = { onText, onSound, safeLength }
  const cwd = resolve(root, check.dir)
  const env = checkEnvironment(options.env, cwd)
  const cleanUps: (CleanUp | undefined)[] = []
  try {
    if (!(await isReachable(cwd)))
      throw new ParallaxError(`The check's folder ${cwd} is missing. Restore it or change the check.`, "UNAVAILABLE")
    Object.assign(env, await withOwnTools(check, { cwd, dependenciesRoot, env }))
    for (const { run } of TOOLCHAINS) cleanUps.push(await run?.prepare?.(check, cwd, env))
    const place = { cwd, dependenciesRoot, env }
    let timeLeft = timeoutMs
    for (const command of await launched.commandsFor(check, place)) {
      const found = { program: await findProgram(command, place), args: argumentsToStart(command) }
      const { program, args } = (await options.launcher?.wrap(found)) ?? found
      const started = performance.now()
      const ending = await supervise(program, args, { cwd, env, timeoutMs: timeLeft, signal, ...listener })
      if (ending.kind !== "exit" || ending.code !== 0) return ending
      timeLeft = Math.max(1, Math.round(timeLeft - (performance.now() - started)))
    }
    return { kind: "exit", code: 0 }
  } catch (error) {
    const reason = error instanceof ParallaxError ? error.message : `The check could not start: ${messageOf(error)}`
    return { kind: "not-started", reason }
  } finally {
    for (const cleanUp of cleanUps) await cleanUp?.().catch(() => {})
  }
}

/** Runs one check to its end. A check's own trouble is a verdict with a reason, never an exception. */
export async function runCheck(check: Check, given: RunOptions): Promise<CheckRun> {
  const options = { ...given, root: await byDriveLetter(given.root) }
  const cwd = resolve(options.root, check.dir)
  const where = { root: options.root, dir: check.dir }
  const actual = { ...check, args: (await toolchainOf(check)?.run?.argumentsFor?.(check, cwd)) ?? check.args }
  const newReports = await watchJUnit(check, where)
  const log = await openLog(
    options.logFile,
    `${options.note ?? ""}$ ${commandLine(actual)}${check.dir === "." ? "" : `  (in ${check.dir})`}`,
  )
  const reader = createOutputReader(where)
  const condenser = createCondenser(OUTPUT_CHARS)
  const secrets = new Secrets(options.env, options.secrets)
  const launched = new Launched()

  const started = performance.now()
  const silence = new Silence(options.quietMs)
  const signal = AbortSignal.any([silence.signal, ...(options.signal ? [options.signal] : [])])
  let ending = await execute(actual, { ...options, signal, onSound: silence.hear }, secrets, launched, async (raw) => {
    const text = secrets.hide(stripVTControlCharacters(raw).replaceAll("\r\n", "\n"))
    condenser.push(text)
    reader.push(text)
    try {
      options.onOutput?.(text)
    } catch {
      // A view that was closed meanwhile must not cost the verdict.
    }
    await log.write(text)
  })
  const durationMs = Math.round(performance.now() - started)
  const longestSilenceMs = silence.end()
  const fellSilent = ending.kind === "cancel" && !options.signal?.aborted
  if (fellSilent) ending = { kind: "timeout" }

  const { text: output, truncated } = condenser.finish()
  const fault = ending.kind === "exit" && ending.code !== 0 && options.launcher?.ownFault?.exec(output)
  if (fault) ending = { kind: "not-started", reason: `The run could not be confined (${fault[0]}). Verify again.` }
  const exitCode = ending.kind === "exit" ? ending.code : null
  const inProject = await newReports?.(secrets.hide, exitCode === 0)
  const inPrivate = await launched.read(where, secrets.hide, exitCode === 0).finally(() => launched.remove())
  const { report, failures } = combine(inProject?.reading ?? inPrivate, reader.finish())
  const limitMs = (fellSilent && options.quietMs) || options.timeoutMs
  const facts = { check, ending, output, report, reportFault: inProject?.fault, env: options.env }
  const outcome = outcomeOf({ ...facts, limitMs, fellSilent })
  if (outcome.verdict === "fail" && failures.length === 0) failures.push(...missedCoverageFloor(output))
  await log.close(`[${outcome.verdict}] ${outcome.reason ?? `exit code ${exitCode}`}\n`)

  const timedOut = ending.kind === "timeout"
  const times = { durationMs, longestSilenceMs, timedOut, ...(timedOut && { limitMs }) }
  return { check, ...outcome, exitCode, ...times, output, truncated, failures }
}
