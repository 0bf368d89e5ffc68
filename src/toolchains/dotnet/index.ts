import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { keeping } from "../shared/manifests"
import { joinDir } from "../shared/packages"
import { type ReaderFactory, Run } from "../shared/tally"
import type { Package, Project, Toolchain } from "../toolchain"
import { ci } from "./ci"
import { suppressions, syntax } from "./test-syntax"

const LANGUAGES = { csharp: ["cs"], fsharp: ["fs", "fsi", "fsx"], vb: ["vb"] }
const SUMMARY = /^(?:Passed|Failed|Skipped)! +- Failed: +(\d{1,9}), Passed: +(\d{1,9}), Skipped: +(\d{1,9}), Total:/
const REFERENCES =
  /<ItemGroup>\s*(?:<(Package|Project)Reference\b[^<>]*(?:\/>|(?<!\/)>(?:(?!<\/?\1Reference\b)[^])*<\/\1Reference>)\s*)+<\/ItemGroup>/g
const TEST_PROJECT = /Microsoft\.NET\.Test\.Sdk|<IsTestProject>\s*true|["'](xunit|nunit|mstest|tunit)\b/i

async function discover(project: Project): Promise<Package[]> {
  const packages: Package[] = []
  for (const path of project.own(/\.(cs|fs|vb)proj$/)) {
    const text = (await project.read(path)) ?? ""
    const dir = posix.dirname(path)
    const name = posix.basename(path)
    const runsTests = TEST_PROJECT.test(text) || /Tests?\.\w+$/.test(name)
    const args = runsTests ? ["test", name, "--logger", "console;verbosity=normal"] : ["build", name]
    const id = `${dir}:dotnet:${args[0]}:${name}`
    const check: Check = { id, command: "dotnet", args, dir, ecosystem: "dotnet", runsTests }
    const references = [...text.matchAll(/<ProjectReference\s[^>]*?Include=["']([^"']+)/g)]
    const dependsOn = references.map((match) => posix.dirname(joinDir(dir, match[1] ?? "")))
    packages.push({ dir, ecosystem: "dotnet", languages: Object.keys(LANGUAGES), checks: [check], dependsOn })
  }
  return packages
}

const summary: ReaderFactory = (tally) => ({
  line(text) {
    const counts = SUMMARY.exec(text)
    if (!counts) return false
    const [failed = 0, passed = 0, skipped = 0] = counts.slice(1).map(Number)
    tally.add("dotnet", new Run(tally), true, { passed, failed, skipped })
    return true
  },
  end() {},
})

const restoreCheck = keeping(REFERENCES, /<\/Project>/)

export const dotnet: Toolchain = {
  name: "dotnet",
  ecosystems: ["dotnet"],
  files: {
    languages: LANGUAGES,
    lockfiles: ["packages.lock.json"],
    checkNames: [
      /\.(csproj|fsproj|vbproj|slnx?|runsettings)$|^Directory\.\w+\.(props|targets)$|^(global\.json|[Nn]u[Gg]et\.[Cc]onfig)$/,
    ],
    testFolders: /(^|\/)[\w.]+\.\w*Tests?\//,
    runsAsTest: (path) => /(Tests?\d*|TestCase|IT|Spec)\.(cs|fs|vb)$/.test(path),
    toolFolders: /(^|\/)(bin|obj)\/(Debug|Release)\//,
    outputNames: /\.trx$/,
    remadeFolders: [".vs"],
  },
  discover,
  ci,
  manifests: [
    { name: /\.csproj$/, restoreCheck, startsPackage: () => true },
    { name: /\.(fs|vb)proj$/, restoreCheck },
  ],
  output: {
    readers: [{ read: summary, looseness: 4 }],
    errorLines: [/^(\S.*)\((\d{1,9}),\d{1,9}\): error (CS\d+: .*)$/s],
    failure: /error CS\d+/,
  },
  tests: {
    syntax,
    suppressions,
    holds: /\[(?:Fact|Theory|Test\w*)\b/,
  },
  copy: { buildsAfresh: true },
}
