import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { joinDir, readText, upFrom } from "../shared/packages"
import type { Package, Project } from "../toolchain"

export const LANGUAGES = { csharp: ["cs"], fsharp: ["fs", "fsi", "fsx"], vb: ["vb"] }
const TEST_PROJECT = /Microsoft\.NET\.Test\.Sdk|<IsTestProject>\s*true|["'](xunit|nunit|mstest|tunit)\b/i
/** A library of helpers for tests refers to a framework too. */
const NO_TEST_PROJECT = /<IsTest(Project|ingPlatformApplication)>\s*false/i
const CHOOSES_PLATFORM = /^(?!\s*\/\/).*"runner"\s*:\s*"Microsoft\.Testing\.Platform"/im

/** The nearest global.json chooses between the two forms of `dotnet test`, and each refuses the other's options. */
async function testArguments(project: Project, dir: string, name: string) {
  const nearest = upFrom(dir).find((folder) => project.paths.includes(joinDir(folder, "global.json")))
  return nearest && CHOOSES_PLATFORM.test(await readText(project, nearest, "global.json"))
    ? ["test", "--project", name, "--output", "Detailed"]
    : ["test", name, "--logger", "console;verbosity=normal"]
}

export async function discover(project: Project): Promise<Package[]> {
  const packages: Package[] = []
  for (const path of project.own(/\.(cs|fs|vb)proj$/)) {
    const text = (await project.read(path)) ?? ""
    const dir = posix.dirname(path)
    const name = posix.basename(path)
    const runsTests = (TEST_PROJECT.test(text) || /Tests?\.\w+$/.test(name)) && !NO_TEST_PROJECT.test(text)
    const args = runsTests ? await testArguments(project, dir, name) : ["build", name]
    const id = `${dir}:dotnet:${args[0]}:${name}`
    const check: Check = { id, command: "dotnet", args, dir, ecosystem: "dotnet", runsTests }
    const references = [...text.matchAll(/<ProjectReference\s[^>]*?Include=["']([^"']+)/g)]
    const dependsOn = references.map((match) => posix.dirname(joinDir(dir, match[1] ?? "")))
    packages.push({ dir, ecosystem: "dotnet", languages: Object.keys(LANGUAGES), checks: [check], dependsOn })
  }
  return packages
}
