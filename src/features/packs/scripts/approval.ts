import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import { uniq } from "es-toolkit"
import { messageOf, ParallaxError, statusOfError } from "../../../base/errors"
import type { StatusCode } from "../../../base/status-codes"
import { setJsonValue } from "../../../core/config/file"
import type { Workspace } from "../../../core/journal/workspace"
import { doubtAboutEntry, recordApproval } from "./authorship"
import { type Limits, limitsOf } from "./limits"
import {
  checkoutsOf,
  folderInForce,
  manifestIn,
  readManifest,
  readScript,
  requireScriptName,
  type Script,
  scriptNamesIn,
} from "./manifest"

const howToApprove = (name: string) => `The user can approve it with \`parallax scripts approve ${name}\`.`

async function requireFolder(workspace: Workspace) {
  const folder = await folderInForce(workspace)
  if (folder) return folder
  throw new ParallaxError(
    "There is no manifest of approved scripts. Scripts go in .parallax/scripts/.",
    "INVALID_STATE",
  )
}

/** The script's bytes, if a person approved exactly these. */
export async function approvedScript(workspace: Workspace, name: string): Promise<Script & { limits: Limits }> {
  requireScriptName(name)
  const folder = await requireFolder(workspace)
  const manifest = await readManifest(folder)
  if (!manifest)
    throw new ParallaxError(`${folder} has no manifest, so ${name} cannot run. ${howToApprove(name)}`, "INVALID_STATE")
  if (!manifest.has(name)) throw new ParallaxError(`${name} is not in the manifest. ${howToApprove(name)}`, "CONFLICT")
  const found = await readScript(folder, name)
  if (!found) throw new ParallaxError(`${name} is approved, but is missing from ${folder}. Restore it.`, "CORRUPT_DATA")
  const script = checkoutsOf(found).find(({ hash }) => hash === manifest.get(name))
  if (!script)
    throw new ParallaxError(`${name} has changed since it was approved. ${howToApprove(name)}`, "CORRUPT_DATA")
  const doubt = await doubtAboutEntry(workspace, script)
  if (doubt) throw new ParallaxError(`${doubt} ${howToApprove(name)}`, "ESCALATE")
  return { ...script, limits: limitsOf(script) }
}

interface ScriptState {
  name: string
  status: StatusCode
  message: string
}

/** Every script in the folder or its manifest, and whether it would run. Throws if the manifest is damaged. */
export async function validateScripts(
  workspace: Workspace,
): Promise<{ folder: string | null; scripts: ScriptState[] }> {
  const folder = await folderInForce(workspace)
  if (!folder) return { folder, scripts: [] }
  const names = uniq([...((await readManifest(folder))?.keys() ?? []), ...(await scriptNamesIn(folder))]).sort()
  const stateOf = (name: string) =>
    approvedScript(workspace, name).then(
      (): ScriptState => ({ name, status: "OK", message: "Approved." }),
      (error: unknown): ScriptState => ({ name, status: statusOfError(error), message: messageOf(error) }),
    )
  return { folder, scripts: await Promise.all(names.map(stateOf)) }
}

/** For a person to read. `approve` approves these bytes, whatever the file holds by then. */
export async function reviewScript(workspace: Workspace, name: string) {
  requireScriptName(name)
  const folder = await requireFolder(workspace)
  const script = await readScript(folder, name)
  if (!script)
    throw new ParallaxError(`${folder} has no ${name}. \`parallax scripts\` lists what is there.`, "INVALID_INPUT")
  async function approve(read: Script) {
    if (!(await readManifest(folder)))
      await writeFile(manifestIn(folder), '{\n  "version": 1,\n  "scripts": {}\n}\n', { flag: "wx" })
    if (folder === join(workspace.paths.state, "scripts")) await workspace.share("scripts")
    await recordApproval(workspace, read)
    await setJsonValue(manifestIn(folder), ["scripts", name], read.hash)
  }
  return { ...script, file: join(folder, name), approve: () => approve(script) }
}
