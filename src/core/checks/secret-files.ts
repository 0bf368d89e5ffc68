/** Finds the small files in which a project keeps its keys, and reads the secrets from them. */
import { readdir } from "node:fs/promises"
import { basename, dirname, join, posix, sep } from "node:path"
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js"
import { readBytes } from "../../base/files/files"
import { foldersOf } from "../../base/files/paths"
import { CACHES, PACKAGE_FOLDERS } from "../../toolchains/file-kinds"
import { isDependencyFolder } from "../snapshots/dependencies"
import { mapLimited } from "../snapshots/disk"
import { ENV_FILE, secretsInFile } from "./secret-values"
import type { Secret } from "./secrets"

// @cutoff bytes: An ignored settings file. Its secrets are not hidden
const LARGEST_FILE = 256 * 1024
/** An ignored folder can hold any number of files, so the search takes the shallowest ones. */
// @cutoff: Ignored folders. The deeper ones are not searched for secrets to hide
const MOST_IGNORED_FOLDERS = 500
// @cutoff: Ignored settings files. The secrets of the deeper ones are not hidden
const MOST_SETTINGS_FILES = 300

const SKIPPED_FOLDERS = new Set([".git", ".parallax", "vendor", "coverage", ".cache", ...PACKAGE_FOLDERS, ...CACHES])
const NOT_REAL = /[._-](example|sample|template|dist)(\.|$)|(^|[.-])lock(\.|$)/i
const KEY_FILE = /^(\.(npmrc|netrc|pypirc|pgpass|git-credentials)|id_(rsa|ecdsa|ed25519))$/
const TELLING_NAME = /secret|credential|token|passw|api.?key|\.(pem|key|p8)$/i
/** In compiled output, `token = next()` is no setting. */
const CODE = /\.([cm]?[jt]sx?|map|pyc?|class|o|html|md|log)$/
const SETTINGS_FILE = /\.(jsonc?|ya?ml|toml|ini|cfg|cnf|conf|properties|tfvars)$|^\.\w+rc$|settings\.py$|\.local\./i

const list = (dir: string) => readdir(dir, { withFileTypes: true }).catch(() => [])

/** Relative to the root, the shallowest first. */
async function filesBelow(root: string, content: ReadonlySet<string>) {
  const ownFolders = foldersOf(content)
  const files: string[][] = []
  let ignoredFolders = 0
  for (let level = ["."]; level.length > 0;) {
    const below = await mapLimited(level, async (folder) => {
      if (!ownFolders.has(folder)) {
        if (++ignoredFolders > MOST_IGNORED_FOLDERS || (await isDependencyFolder(root, folder))) return []
      }
      const entries = await list(join(root, folder))
      const pathOf = ({ name }: { name: string }) => posix.join(folder, name)
      files.push(entries.filter((entry) => !entry.isDirectory()).map(pathOf))
      return entries.filter((entry) => entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)).map(pathOf)
    })
    level = below.flat()
  }
  return files.flat()
}

/** Loaders of `.env` look upwards, as for a package in a larger repository. */
function envFilesAbove(folder: string): string[] {
  const parent = dirname(folder)
  if (parent === folder) return []
  return [join(parent, ".env"), join(parent, ".env.local"), ...envFilesAbove(parent)]
}

/** `content` names the files that are not ignored. Of those, only `.env` and its kin are taken for secret. */
export async function secretsOnDisk(root: string, content: ReadonlySet<string>): Promise<Secret[]> {
  const certain = envFilesAbove(root)
  const likely: string[] = []
  const possible: string[] = []
  for (const path of await filesBelow(root, content)) {
    const name = posix.basename(path)
    const isIgnored = !content.has(path)
    if (NOT_REAL.test(name)) continue
    if (ENV_FILE.test(name) || KEY_FILE.test(name)) certain.push(join(root, path))
    else if (isIgnored && TELLING_NAME.test(path) && !CODE.test(name)) likely.push(join(root, path))
    else if (isIgnored && SETTINGS_FILE.test(name)) possible.push(join(root, path))
  }
  const found = await mapLimited(
    [...certain, ...[...likely, ...possible].slice(0, MOST_SETTINGS_FILES)],
    async (file) => {
      const bytes = await readBytes(file, LARGEST_FILE).catch(() => null)
      return bytes ? secretsInFile(basename(file), legacyHookDecode(bytes)) : []
    },
  )
  // A password that is the project's name would be hidden in every path, which would also give it away.
  const folders = new Set(root.split(sep))
  return found.flat().filter(([, value]) => !folders.has(value))
}
