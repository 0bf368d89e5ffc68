import { keeping } from "../shared/manifests"
import type { Toolchain } from "../toolchain"
import { ci } from "./ci"
import { discover, LANGUAGES } from "./discover"
import { output } from "./output"
import { run } from "./run"
import { suppressions, syntax } from "./test-syntax"

const REFERENCES =
  /<ItemGroup>\s*(?:<(Package|Project)Reference\b[^<>]*(?:\/>|(?<!\/)>(?:(?!<\/?\1Reference\b)[^])*<\/\1Reference>)\s*)+<\/ItemGroup>/g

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
    outputNames: /\.trx$|proj\.nuget\.(g\.(props|targets)|dgspec\.json)$|^project\.(assets\.json|nuget\.cache)$/,
    remadeFolders: [".vs"],
  },
  discover,
  ci,
  manifests: [
    { name: /\.csproj$/, restoreCheck, startsPackage: () => true },
    { name: /\.(fs|vb)proj$/, restoreCheck },
  ],
  run,
  output,
  tests: {
    syntax,
    suppressions,
    holds: /\[(?:Fact|Theory|Test\w*)\b/,
    skips: [/\[(?:Fact|Theory)\([^)]*\bSkip\s*=|\[(?:Ignore|Explicit)\b/],
    tripwire: { files: /\.cs$/, assertion: /(?<=^\s*)Assert\./, wire: 'int.Parse(""); ' },
    exit: /\bEnvironment\.Exit\(\s*0\s*\)/,
  },
  copy: {
    buildsAfresh: true,
    cacheVariables: ["NUGET_PACKAGES", "DOTNET_CLI_HOME"],
    // The audit needs the network, and its warning is an error in many projects.
    confinedVariables: { NuGetAudit: "false" },
  },
}
