/** Removes what an earlier build left that would stand in for a run. The next build makes it again. */
import { readdir, readFile, realpath, rm } from "node:fs/promises"
import { join, resolve } from "node:path"
import { within } from "../../base/files/paths"

/** Maven never removes a class or a resource whose source is gone, and an IDE compiles into the same folders. */
const MAVEN_OUTPUT = [
  ...["classes", "test-classes", "maven-status", "dependency-maven-plugin-markers"],
  ...["generated-sources/annotations", "generated-test-sources/test-annotations"],
]
const HOLDS_NO_PROJECT = /^(\..*|build|main|test|target)$/
const DEEPEST_PROJECT = 4

/** A scratch copy can link to the user's own build folder, which is not ours to touch from there. */
async function removeInside(top: string, path: string) {
  const real = await realpath(path).catch(() => null)
  if (real && within(await realpath(top), real)) await rm(path, { recursive: true, force: true, maxRetries: 3 })
}

export async function removeMavenOutput(top: string) {
  const modules = new Set([top])
  for (const dir of modules) {
    const pom = await readFile(join(dir, "pom.xml"), "utf8").catch(() => null)
    if (pom === null) continue
    for (const [, , name = ""] of pom.replace(/<!--[^]*?-->/g, "").matchAll(/<(module|subproject)>([^<]+)</g))
      modules.add(resolve(dir, name.trim().replace(/(^|\/)pom\.xml$/, "")))
    for (const folder of MAVEN_OUTPUT) await removeInside(top, join(dir, "target", folder))
  }
}

const foldersIn = async (dir: string) =>
  (await readdir(dir, { withFileTypes: true }).catch(() => [])).flatMap((entry) =>
    entry.isDirectory() ? entry.name : [],
  )

/** Without its own record of the results, a test task is not up to date. The reports that people read stay. */
export async function removeGradleResults(top: string, dir = top, depth = 0) {
  const results = join(dir, "build", "test-results")
  for (const task of await foldersIn(results)) await removeInside(top, join(results, task, "binary"))
  for (const name of depth < DEEPEST_PROJECT ? await foldersIn(dir) : []) {
    if (!HOLDS_NO_PROJECT.test(name)) await removeGradleResults(top, join(dir, name), depth + 1)
  }
}
