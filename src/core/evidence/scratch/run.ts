import { isAbsolute, relative, sep } from "node:path"
import { noConnectionFailed } from "../../../base/confinement"
import { messageOf } from "../../../base/errors"
import { type Check, type CheckRun, commandLine } from "../../../protocol/checks"
import { toolchainOf } from "../../../toolchains"
import { runCheck } from "../../checks/run"
import { secretsOnDisk } from "../../checks/secret-files"
import type { EvidenceContext, ScratchRun } from "../types"
import { hiddenPathIn } from "./bounds"
import { Folders } from "./folders"
import { inCopy, type ScratchCopy } from "./links"
import { prepareCopy, type ScratchPlan } from "./prepare"

const SCRATCH_NOTE = "# A comparison in a scratch copy, on other versions of the files. It may be meant to fail."

/** Names and messages must compare with those of a run in the user's tree. */
function asSeenFromRoot(run: CheckRun, check: Check, { root, copy }: ScratchCopy): CheckRun {
  const restore = (text: string) => text.replaceAll(copy, root)
  return {
    ...run,
    check,
    output: restore(run.output),
    failures: run.failures.map((failure) => ({ ...failure, message: restore(failure.message) })),
  }
}

const BREAKDOWN = /^(The scratch copy could not be made|The run could not be confined|Another process took over)/

/** Whether a run gave no answer through a fault of Parallax's own, as opposed to one of the code or a person's refusal. */
export const isBreakdown = ({ reason }: CheckRun) => BREAKDOWN.test(reason ?? "")

export function notRun(check: Check, reason: string): CheckRun {
  const nothing = { exitCode: null, durationMs: 0, timedOut: false, output: "", truncated: false, report: null }
  return { check, verdict: "unknown", reason, failures: [], ...nothing }
}

/** Runs a check in a copy outside the workspace, which it removes. Throws when cancelled. */
export async function runInCopy(context: EvidenceContext, plan: ScratchPlan): Promise<ScratchRun> {
  const { root, signal, logFile, onOutput } = context
  const { check, builds, confinement } = plan
  signal?.throwIfAborted()
  context.onScratchRun?.()
  const folders = await Folders.open(context.cacheDir)
  try {
    const { scratch, launcher, entries, env, connectionReport } = await prepareCopy(context, plan, folders)
    const moved = (word: string) => {
      const path = isAbsolute(word) ? relative(root, word).replaceAll(sep, "/") : null
      return (path && entries.has(path) && inCopy(scratch, word)) || word
    }
    const timeoutMs = context.config.timeoutMs * (toolchainOf(check)?.copy?.buildsAfresh ? 3 : 1)
    const how = confinement ? `Confined by ${confinement.name}.` : "Not confined."
    const note = `${SCRATCH_NOTE} ${how}\n`
    const secrets = await secretsOnDisk(root, plan.installed.content)
    const options = {
      root: scratch.copy,
      dependenciesRoot: root,
      env,
      secrets,
      timeoutMs,
      logFile,
      signal,
      note,
      launcher,
    }
    const commands = [...builds, check].map(commandLine).join(", then ")
    onOutput?.(`\nIn a scratch copy: ${commands}. ${how} The log has its output.\n`)
    // A compiler may complain and still write its output, so only the check decides.
    for (const build of builds) {
      const { timedOut, reason } = await runCheck(build, options)
      if (timedOut) return notRun(check, `\`${commandLine(build)}\` did not finish. ${reason}`)
    }
    const run = await runCheck({ ...check, command: moved(check.command), args: check.args.map(moved) }, options)
    signal?.throwIfAborted()
    if (folders.isLost) return notRun(check, "Another process took over the build folder. Verify again.")
    const hidden = confinement && run.verdict === "fail" && (await hiddenPathIn(run.output, [root, folders.holder]))
    const output = hidden ? `${run.output}\n${hidden} is hidden from a confined run.\n` : run.output
    const isSelfContained = connectionReport !== undefined && !hidden && (await noConnectionFailed(connectionReport))
    return { ...asSeenFromRoot({ ...run, output }, check, scratch), isSelfContained }
  } catch (error) {
    signal?.throwIfAborted()
    return notRun(check, `The scratch copy could not be made: ${messageOf(error)}`)
  } finally {
    await folders.close()
  }
}
