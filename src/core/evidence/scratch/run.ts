import { messageOf } from "../../../base/errors"
import { type CheckRun, commandLine } from "../../../protocol/checks"
import type { EvidenceContext, ScratchRun } from "../types"
import { describeConfinement, notRun, openCopy } from "./copy"
import { Folders } from "./folders"
import { watchDocs } from "./opened-docs"
import type { ScratchPlan } from "./prepare"

const BREAKDOWN = /^(The scratch copy could not be made|The run could not be confined|Another process took over)/

/** Whether a run gave no answer through a fault of Parallax's own, as opposed to one of the code or a person's refusal. */
export const isBreakdown = ({ reason }: CheckRun) => BREAKDOWN.test(reason ?? "")

/** Runs a check in a copy outside the workspace, which it removes. Throws when cancelled. */
export async function runInCopy(context: EvidenceContext, plan: ScratchPlan): Promise<ScratchRun> {
  const { signal, onOutput } = context
  const { check, builds } = plan
  signal?.throwIfAborted()
  const folders = await Folders.open(context.cacheDir)
  try {
    const copy = await openCopy(context, plan, folders)
    const commands = [...builds, check].map(commandLine).join(", then ")
    onOutput?.(`\nIn a scratch copy: ${commands}. ${describeConfinement(plan)} The log has its output.\n`)
    const place = { copy: copy.ready.path, holder: folders.holder, hasHistory: plan.installed.history !== null }
    const unreadDocs = plan.watchesDocs ? await watchDocs(place, await context.store.list(plan.tree)) : null
    // A compiler may complain and still write its output, so only the check decides.
    for (const build of builds) {
      const { timedOut, reason } = await copy.run(build)
      if (timedOut) return notRun(check, `\`${commandLine(build)}\` did not finish. ${reason}`)
    }
    return { ...(await copy.run(check)), unreadDocs: await unreadDocs?.() }
  } catch (error) {
    signal?.throwIfAborted()
    return notRun(check, `The scratch copy could not be made: ${messageOf(error)}`)
  } finally {
    await folders.close()
  }
}
