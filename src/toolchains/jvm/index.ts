import { keeping } from "../shared/manifests"
import type { RestoreCheck, Toolchain } from "../toolchain"
import { ci } from "./ci"
import { copy } from "./copy"
import { discover, LANGUAGES } from "./discover"
import { grading } from "./grading"
import { output } from "./output"
import { run } from "./run"
import { suppressions, syntax } from "./test-syntax"

/** The dependencies of a plugin or a profile belong to the check, so those sections are set aside first. */
const pom: RestoreCheck = (original, present, isCalled) => {
  const hide = (text: string) =>
    text.replace(/<(build|profiles)>[^]*?<\/\1>/g, (section) => section.replaceAll("dependencies>", "dependencies\0>"))
  const restore = keeping(/<(dependencyManagement|dependencies)>[^]*?<\/\1>/g, /<\/project>/)
  return restore(hide(original), hide(present), isCalled)?.replaceAll("\0", "") ?? null
}

export const jvm: Toolchain = {
  name: "jvm",
  ecosystems: ["maven", "gradle"],
  files: {
    languages: LANGUAGES,
    lockfiles: ["gradle.lockfile"],
    dependencyNames: /^libs\.versions\.toml$/,
    checkNames: [
      /^pom\.xml$|\.gradle(\.kts)?$|^gradle(-wrapper)?\.properties$|^(mvnw|gradlew)(\.cmd|\.bat)?$|\.versions\.toml$/,
    ],
    checkPaths: /(^|\/)\.mvn\//,
    testFolders: /(^|\/)src\/(\w+Test|testFixtures)\/(java|kotlin|scala|groovy|resources)\//,
    // Outside a test folder, `ABTest.java` can be product code.
    runsAsTest: (_path, name) => /^Test.*\.(java|kt)$|(Tests?\d*|TestCase|IT|Spec)\.(java|kt|scala|groovy)$/.test(name),
    toolFolders: /(^|\/)(\.gradle|target\/(surefire-reports|(test-)?classes|maven-status|generated-[\w-]+))\//,
    outputNames: /\.class$/,
  },
  discover,
  ci,
  manifests: [
    { name: /^pom\.xml$/, restoreCheck: pom, startsPackage: () => true },
    {
      name: /^build\.gradle(\.kts)?$/,
      restoreCheck: keeping(/^dependencies\s*\{[^]*?^\}/gm),
      startsPackage: () => true,
    },
  ],
  run,
  output,
  tests: {
    syntax,
    suppressions,
    holds: /@\w*Test\b/,
    skips: [/@(?:Disabled|Ignore)\b/],
    tripwire: { files: /\.java$/, assertion: /(?<=^\s*)(?:Assert\w*\.)?assert/, wire: 'Integer.parseInt(""); ' },
    fileFailure: /(^| > )(initializationError|executionError|classMethod)$/,
    exit: /\bSystem\.exit\(\s*(?:0\s*)?\)/,
  },
  definition: { settings: /(^|\/)\.mvn\/[^/]+\.config$/ },
  copy,
  grading,
}
