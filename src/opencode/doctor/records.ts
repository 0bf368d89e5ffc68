import { messageOf, ParallaxError } from "../../base/errors"
import { exists } from "../../base/files/files"
import { count, oneLine } from "../../base/words"
import { Horizon } from "../../engine/horizon"
import { manifestIn, validateScripts } from "../../engine/packs"
import { damagedLogs, describeStorage, storageOf, type Workspace } from "../../engine/project"
import { broken, notApplicable, ok, warn } from "./rows"

// These read the stores directly: the engine's own views write the receipt of a check that was cut off.

const UNUSED = "Parallax has not been used in this folder."

export async function lookAtLedger(workspace: Workspace) {
  const { ledger, paths } = workspace
  if (!(await workspace.isUsed())) return notApplicable(UNUSED)
  let logs
  try {
    await workspace.sealer({ create: false })
    logs = await damagedLogs(workspace)
  } catch (error) {
    if (error instanceof ParallaxError) return broken("The records cannot be opened.", messageOf(error))
    throw error
  }
  const { total, altered, damaged } = await ledger.tally()
  const faults = [
    altered > 0 && `${count(altered, "line")} added, altered or sealed with another key`,
    damaged > 0 && count(damaged, "damaged line"),
    ...logs.map(({ file, lines }) => `${count(lines, "damaged line")} in ${file}`),
  ].filter((fault) => fault !== false)
  if (faults.length === 0) return ok(`${count(total, "receipt")}, and no altered or damaged line.`)
  return (altered > 0 ? broken : warn)(
    `${count(total, "receipt")}; ${faults.join("; ")}.`,
    `Such lines are no evidence. Find out what wrote them, take them out of the file, and run \`parallax verify\`. The ledger is ${paths.ledger}.`,
  )
}

export async function lookAtStore(workspace: Workspace) {
  if (!(await workspace.isUsed())) return notApplicable(UNUSED)
  const storage = await storageOf(workspace)
  if (storage.bytes <= storage.limitBytes) return ok(describeStorage(storage))
  return warn(describeStorage(storage), "Run `parallax storage --clear`, or raise snapshotLimitMb.")
}

export async function lookAtPlans(workspace: Workspace) {
  const plans = await new Horizon(workspace).list()
  if (plans.length === 0) return notApplicable("This folder has no Horizon plan.")
  const left = plans.filter(({ status }) => status === "paused" || status === "blocked")
  if (left.length === 0) return ok(`${count(plans.length, "plan")}, none of them paused or blocked.`)
  const lines = left.map(
    ({ plan: { setup }, status, detail }) => `${setup.id} (${oneLine(setup.goal, 50)}) is ${status}. ${detail}`,
  )
  return warn(lines.join(" "), "Go on in the Horizon view, or with `parallax horizon run --plan ID`.")
}

export async function lookAtScripts(workspace: Workspace) {
  try {
    const { folder, scripts } = await validateScripts(workspace)
    if (!folder || !(await exists(manifestIn(folder))))
      return notApplicable("There is no manifest of approved scripts.")
    const refused = scripts.filter(({ status }) => status !== "OK")
    if (refused.length === 0) return ok(`${count(scripts.length, "script")} in ${folder}, as approved.`)
    // A script that was never listed only waits for approval.
    return (refused.every(({ status }) => status === "CONFLICT") ? warn : broken)(
      `${refused.length} of ${count(scripts.length, "script")} in ${folder} would not run.`,
      refused.map(({ message }) => message).join(" "),
    )
  } catch (error) {
    if (error instanceof ParallaxError) return broken("The manifest cannot be read.", error.message)
    throw error
  }
}
