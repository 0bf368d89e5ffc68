import type { Check } from "../../protocol/checks"
import { dirsOf, groupByOwner, joinDir, MOST_FILES_READ, NATIVE_LANGUAGES, readText } from "../shared/packages"
import type { Package, Project } from "../toolchain"

const wordsOf = (text: string) => text.replace(/\/\/.*/g, "").split(/[\s"()]+/)
const isPath = (word: string) => /^\.\.?(\/|$)/.test(word)

/**
 * A module of a go.work can import the others without requiring them, so only its code tells which it uses.
 * Null for a module too large to read, which is taken to use them all.
 */
async function codeOf(project: Project, paths: string[]) {
  if (paths.length > MOST_FILES_READ) return null
  let code = ""
  for (const path of paths) code += (await project.read(path)) ?? ""
  return code
}

export async function discover(project: Project): Promise<Package[]> {
  const inWorkspace = new Set<string>()
  for (const dir of dirsOf(project.own(/(^|\/)go\.work$/))) {
    const words = wordsOf(await readText(project, dir, "go.work"))
    for (const word of words.filter(Boolean)) inWorkspace.add(joinDir(dir, word))
  }

  const all = dirsOf(project.own(/(^|\/)go\.mod$/))
  const modules: { dir: string; name: string; words: string[] }[] = []
  for (const dir of all.filter((dir) => !project.isSample(dir) || inWorkspace.has(dir))) {
    const words = wordsOf(await readText(project, dir, "go.mod"))
    modules.push({ dir, name: words[words.indexOf("module") + 1] ?? "", words })
  }

  const sources = groupByOwner(all, all.length > 0 ? project.own(/\.go$/) : [])
  const packages: Package[] = []
  for (const { dir, words } of modules) {
    const paths = sources.get(dir) ?? []
    if (paths.length === 0) continue
    const runsTests = paths.some((path) => path.endsWith("_test.go"))
    const args = runsTests ? ["test", "-v", "./..."] : ["vet", "./..."]
    const check: Check = { id: `${dir}:go:${args[0]}`, command: "go", args, dir, ecosystem: "go", runsTests }
    const dependsOn = words.filter(isPath).map((path) => joinDir(dir, path))
    if (inWorkspace.has(dir)) {
      const siblings = modules.filter((other) => other.dir !== dir && inWorkspace.has(other.dir))
      const code = await codeOf(project, paths)
      const used = siblings.filter(({ name }) => code === null || words.includes(name) || code.includes(`"${name}`))
      dependsOn.push(...used.map((other) => other.dir))
    }
    packages.push({ dir, ecosystem: "go", languages: ["go", ...NATIVE_LANGUAGES], checks: [check], dependsOn })
  }
  return packages
}
