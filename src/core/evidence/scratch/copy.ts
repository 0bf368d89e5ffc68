/** A copy outside the workspace, in which commands run one after another. */
import { isAbsolute, relative, sep } from "node:path"
import { noConnectionFailed } from "../../../base/confinement"
import type { Check, CheckRun } from "../../../protocol/checks"
import { toolchainOf } from "../../../toolchains"
import type { ReadyCopy } from "../../../toolchains/surroundings"
import { runCheck } from "../../checks/run"
import { secretsOnDisk } from "../../checks/secret-files"
import { Pace } from "../pace"
import type { EvidenceContext, ScratchRun } from "../types"
import { hiddenPathIn } from "./bounds"
import type { Folders } from "./folders"
import { inCopy, type ScratchCopy } from "./links"
import { prepareCopy, type ScratchPlan } from "./prepare"

const SCRATCH_NOTE = "# A comparison in a scratch copy, on other versions of the files. It may be meant to fail."

export interface OpenCopy {
  ready: ReadyCopy
  /** Throws when cancelled. */
  run(check: Check, limits?: { timeoutMs?: number; signal?: AbortSignal }): Promise<ScratchRun>
}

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

export function notRun(check: Check, reason: string): CheckRun {
  const nothing = { exitCode: null, durationMs: 0, timedOut: false, output: "", truncated: false, report: null }
  return { check, verdict: "unknown", reason, failures: [], ...nothing }
}

export const describeConfinement = ({ confinement }: ScratchPlan) =>
  confinement ? `Confined by ${confinement.name}.` : "Not confined."

/** It lasts until `folders` closes. */
export async function openCopy(context: EvidenceContext, plan: ScratchPlan, folders: Folders): Promise<OpenCopy> {
  const { root, logFile } = context
  const { scratch, ready, entries, connectionReport } = await prepareCopy(context, plan, folders)
  const moved = (word: string) => {
    const path = isAbsolute(word) ? relative(root, word).replaceAll(sep, "/") : null
    return (path && entries.has(path) && inCopy(scratch, word)) || word
  }
  const { timeoutMs, quietMs } = await new Pace(context).limitsFor(plan.check)
  const slack = toolchainOf(plan.check)?.copy?.buildsAfresh ? 3 : 1
  const options = {
    root: scratch.copy,
    dependenciesRoot: root,
    env: ready.env,
    secrets: await secretsOnDisk(root, plan.installed.content),
    timeoutMs: slack * timeoutMs,
    quietMs: quietMs && slack * quietMs,
    logFile,
    note: `${SCRATCH_NOTE} ${describeConfinement(plan)}\n`,
    launcher: ready.launcher,
  }
  return {
    ready,
    async run(check, { timeoutMs = options.timeoutMs, signal = context.signal } = {}) {
      const command = { ...check, command: moved(check.command), args: check.args.map(moved) }
      const run = await runCheck(command, { ...options, timeoutMs, signal })
      signal?.throwIfAborted()
      if (folders.isLost) return notRun(check, "Another process took over the build folder. Verify again.")
      const mayLack = plan.confinement && run.verdict === "fail"
      const hidden = mayLack && (await hiddenPathIn(run.output, [root, folders.holder]))
      const output = hidden ? `${run.output}\n${hidden} is hidden from a confined run.\n` : run.output
      const isSelfContained = connectionReport !== undefined && !hidden && (await noConnectionFailed(connectionReport))
      return { ...asSeenFromRoot({ ...run, output }, check, scratch), isSelfContained }
    },
  }
}
