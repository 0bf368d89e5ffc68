import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { joinDir, ownFiles, type Package, type ProjectFiles } from "../shared/packages"

const TEST_PROJECT = /Microsoft\.NET\.Test\.Sdk|<IsTestProject>\s*true|["'](xunit|nunit|mstest|tunit)\b/i

export async function dotnetPackages(files: ProjectFiles): Promise<Package[]> {
  const packages: Package[] = []
  for (const path of ownFiles(files, /\.(cs|fs|vb)proj$/)) {
    const text = (await files.read(path)) ?? ""
    const dir = posix.dirname(path)
    const name = posix.basename(path)
    const runsTests = TEST_PROJECT.test(text) || /Tests?\.\w+$/.test(name)
    const args = runsTests ? ["test", name, "--logger", "console;verbosity=normal"] : ["build", name]
    const id = `${dir}:dotnet:${args[0]}:${name}`
    const check: Check = { id, command: "dotnet", args, dir, ecosystem: "dotnet", runsTests }
    const references = [...text.matchAll(/<ProjectReference\s[^>]*?Include=["']([^"']+)/g)]
    const dependsOn = references.map((match) => posix.dirname(joinDir(dir, match[1] ?? "")))
    packages.push({ dir, ecosystem: "dotnet", languages: ["csharp", "fsharp", "vb"], checks: [check], dependsOn })
  }
  return packages
}
