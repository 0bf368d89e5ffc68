import { ParallaxError } from "../../base/errors"
import { exists } from "../../base/files/files"
import { count } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import { validateScripts } from "../../features/packs/scripts/approval"
import { manifestIn } from "../../features/packs/scripts/manifest"
import { broken, notApplicable, ok, warn } from "./rows"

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
