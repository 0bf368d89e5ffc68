import { readdir, readFile, stat } from "node:fs/promises"
import { homedir } from "node:os"
import { join } from "node:path"
import * as z from "zod"
import { ParallaxError } from "../../../base/errors"
import { exists, unlessMissing } from "../../../base/files/files"
import { sha256 } from "../../../base/hash"
import { readConfigText } from "../../../core/config/file"
import { parseSettings } from "../../../core/config/parse"
import type { Workspace } from "../../../core/journal/workspace"

// @limit bytes: A script
const MAX_SCRIPT_BYTES = 1_000_000
const SCRIPT_NAME = /^[^./\\\0][^/\\\0]*\.(sh|py|[cm]?js)$/

const Manifest = z.object({
  version: z.literal(1),
  scripts: z.record(z.string(), z.string().trim().toLowerCase()),
})

export const manifestIn = (folder: string) => join(folder, "manifest.json")

/** In the order of preference: the project's, then the user's. Pantheon's folders follow ours. */
export function scriptFolders({ root, paths }: Workspace) {
  const pantheon = (parent: string) => join(parent, ".pantheon", "code-mode")
  const opencodeConfig = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode")
  return [
    join(paths.state, "scripts"),
    pantheon(join(root, ".opencode")),
    pantheon(root),
    join(paths.home, "scripts"),
    pantheon(process.env.PANTHEON_HOME || opencodeConfig),
  ]
}

/** The first that exists decides, whatever state it is in. */
export async function folderInForce(workspace: Workspace): Promise<string | null> {
  for (const folder of scriptFolders(workspace)) if (await exists(folder)) return folder
  return null
}

/** Script names with their approved hashes, or null when there is no manifest. */
export async function readManifest(folder: string): Promise<Map<string, string> | null> {
  const file = manifestIn(folder)
  const text = await readConfigText(file)
  if (text === null) return null
  const { config, error } = parseSettings(Manifest, file, text)
  if (config) return new Map(Object.entries(config.scripts))
  throw new ParallaxError(
    `${error} A manifest reads { "version": 1, "scripts": { NAME: SHA-256 } }. The user can mend it, or delete it and approve the scripts again.`,
    "CORRUPT_DATA",
  )
}

export const scriptNamesIn = async (folder: string) => (await readdir(folder)).filter((name) => SCRIPT_NAME.test(name))

export function requireScriptName(name: string) {
  if (SCRIPT_NAME.test(name)) return
  throw new ParallaxError(
    `"${name}" is no script's name. Give a .sh, .py or .js file, without a folder.`,
    "INVALID_INPUT",
  )
}

export interface Script {
  name: string
  bytes: Buffer
  hash: string
}

export async function readScript(folder: string, name: string): Promise<Script | null> {
  const stats = await unlessMissing(stat(join(folder, name)))
  if (!stats?.isFile()) return null
  if (stats.size > MAX_SCRIPT_BYTES) throw new ParallaxError(`${name} is over 1 MB. Split it.`, "UNSUPPORTED")
  const bytes = await readFile(join(folder, name))
  return { name, bytes, hash: sha256(bytes) }
}

/** The script as it is, and with the other line ends that git may have given it where it was approved. */
export function checkoutsOf(script: Script): Script[] {
  const converted = ["\n", "\r\n"].map((end) =>
    Buffer.from(script.bytes.toString("latin1").replace(/\r?\n/g, end), "latin1"),
  )
  return [script, ...converted.map((bytes) => ({ ...script, bytes, hash: sha256(bytes) }))]
}
