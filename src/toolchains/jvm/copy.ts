import { mkdir, readdir, symlink } from "node:fs/promises"
import { homedir } from "node:os"
import { join } from "node:path"
import { isReachable } from "../../base/process/programs"
import type { Environment } from "../../protocol/checks"
import type { Copying, ReadyCopy } from "../surroundings"
import { GRADLE_FILE, OFFLINE } from "./run"

const READ_FROM_HOME = /^(gradle\.properties|init\.d|init\.gradle(\.kts)?|jdks)$/

const namesIn = (dir: string) => readdir(dir).catch(() => [])

/** The wrapper locks a file beside each Gradle that it has unpacked, so those folders cannot be links. */
async function linkDistributions(from: string, to: string) {
  for (const version of await namesIn(from)) {
    for (const hash of await namesIn(join(from, version))) {
      await mkdir(join(to, version, hash), { recursive: true })
      for (const name of await namesIn(join(from, version, hash))) {
        if (!name.endsWith(".lck")) await symlink(join(from, version, hash, name), join(to, version, hash, name))
      }
    }
  }
}

/** Gradle does not start without a home that it can write to. This one reads the user's settings and downloads. */
async function ownGradleHome(copy: ReadyCopy): Promise<Environment> {
  const users = copy.env.GRADLE_USER_HOME ?? join(copy.env.HOME ?? homedir(), ".gradle")
  const own = await copy.ownFolder("gradle-home")
  for (const name of await namesIn(users))
    if (READ_FROM_HOME.test(name)) await symlink(join(users, name), join(own, name))
  await linkDistributions(join(users, "wrapper", "dists"), join(own, "wrapper", "dists"))
  const hasDownloads = await isReachable(join(users, "caches", "modules-2"))
  return { GRADLE_USER_HOME: own, ...(hasDownloads && { GRADLE_RO_DEP_CACHE: join(users, "caches") }) }
}

export const copy: Copying = {
  buildsAfresh: true,
  cacheVariables: ["GRADLE_USER_HOME"],
  optionVariables: ["GRADLE_OPTS", "MAVEN_OPTS", "MAVEN_ARGS"],
  confinedVariables: { [OFFLINE]: "1" },
  async afterFiles(copy) {
    if (!copy.isConfined || !copy.has(GRADLE_FILE) || (await copy.canWriteCache("GRADLE_USER_HOME"))) return {}
    return ownGradleHome(copy)
  },
}
