import { posix } from "node:path"
import { fromToolchains, patternOf, TOOLCHAINS } from "."
import { OTHER_FILES } from "./other-files"
import { anyOf, inFolderNamed } from "./shared/patterns"
import type { FileKind, FileNames } from "./toolchain"

const FILE_NAMES = [...TOOLCHAINS.map(({ files }) => files), OTHER_FILES]

/** What is known of file names on one point, also in ecosystems that have no toolchain. */
export const fromFileNames = <T>(pick: (files: FileNames) => T[] | undefined) =>
  FILE_NAMES.flatMap((files) => pick(files) ?? [])

const matcher = (pick: (files: FileNames) => RegExp | RegExp[] | undefined, ...general: RegExp[]) =>
  anyOf(...general, ...FILE_NAMES.flatMap((files) => pick(files) ?? []))

const LANGUAGES = new Map(
  fromFileNames(({ languages = {} }) => Object.entries(languages)).flatMap(([language, extensions]) =>
    extensions.map((extension) => [`.${extension}`, language]),
  ),
)
const SUPPORTING_LANGUAGES = new Set(["shell", "sql", "css", "html", "schema"])

const LOCKFILES = fromFileNames(({ lockfiles }) => lockfiles)
const LIKE_A_LOCKFILE = /\.(lock|lockb|lockfile)$|[-.]lock\.(json|ya?ml)$/
const DEPENDENCY_NAME = matcher(({ dependencyNames }) => dependencyNames)
const CHECK_FILE = matcher(({ checkNames }) => checkNames)
const CHECK_PATH = matcher(({ checkPaths }) => checkPaths)
const PLUGIN_NAME = matcher(({ pluginNames }) => pluginNames)
const LOADED_ANYWHERE = matcher(({ loadedAnywhere }) => loadedAnywhere)

const TEST_FOLDER = matcher(
  ({ testFolders }) => testFolders,
  /(^|\/)(tests?|Tests|testdata|e2e)\//,
  /(^|\/)((unit|integration|e2e|functional|acceptance)[-_]tests?|test[-_](data|fixtures|utils|helpers))\//,
)
const SPEC_FOLDER = /(^|\/)specs?\//
const FIXTURE_FOLDER = /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data|__mocks__|__snapshots__)\//i
const TEST_NAME = matcher(({ testNames }) => testNames)
const TEST_SUPPORT = matcher(({ testSupport }) => testSupport)
/** What tests compare with, wherever it is kept. */
const EXPECTED_OUTPUT = /(^|\/)(goldens?|expected([-_]\w+)?)(\/|\.\w+$)|\.(golden|expected|approved)(\.\w+)?$/

const TOOL_FOLDER = matcher(({ toolFolders }) => toolFolders, /(^|\/)(lcov-report|\.cache)\//)
export const CACHES = fromFileNames(({ caches }) => caches)
export const VENDORED = ["vendor", ...fromToolchains(({ installed }) => installed?.vendored)]
export const PACKAGE_FOLDERS = fromToolchains(({ installed }) => installed?.folders)
const THIRD_PARTY = inFolderNamed([
  ...["third_party", "third-party", ...VENDORED, ...PACKAGE_FOLDERS],
  ...fromToolchains(({ installed }) => installed?.environment?.usualName),
])
const OUTPUT_FOLDER = /(^|\/)(coverage|dist|build|out|target|obj|reports?|test-(results|reports)|TestResults)\//
const SOURCE_FOLDER = /(^|\/)(src|lib|app|source|pkg|internal|cmd|scripts)\//
const OUTPUT_NAME = matcher(
  ({ outputNames }) => outputNames,
  /\.(log|lcov|o)$|^\.DS_Store$/,
  /^(junit.*|TEST-.+|test-?(results?|report).*|coverage|cobertura.*|clover)\.xml$/,
  /^(lcov\.info|cover(age)?\.out|coverage(-final|-summary)?\.json|test-?(results?|report)\.(json|txt|html|tap))$/,
)
const COVERAGE_ASSET = /(^|\/)coverage\/(.*\/)?(prettify|sorter|block-navigation)\.js$/

const DOCS_NAME = anyOf(
  /\.(md|mdx|markdown|rst|adoc|asciidoc)$/,
  /^(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CONTRIBUT(ORS|ING)|CHANGE(LOG|S)|HISTORY|NEWS|TODO)([-_][\w.-]+)?(\.txt)?$/,
)
const DOCS_FOLDER = /^(docs?|documentation)\//
const DOCS_ASSET = /\.(txt|png|jpe?g|gif|svg|webp|pdf|html|css)$/

export const languageOf = (path: string): string | null => LANGUAGES.get(posix.extname(path).toLowerCase()) ?? null

/** Whether the file is program code, as opposed to styles, markup, queries or glue scripts. */
export function isProgram(path: string) {
  const language = languageOf(path)
  return language !== null && !SUPPORTING_LANGUAGES.has(language)
}

export const inFixtureFolder = (path: string) => FIXTURE_FOLDER.test(path)

/** `spec/` holds specifications as often as tests, so only its code counts. */
export const inTestFolder = (path: string) => TEST_FOLDER.test(path) || (SPEC_FOLDER.test(path) && isProgram(path))

export const inToolFolder = (path: string) => TOOL_FOLDER.test(path)

export const isThirdParty = (path: string) => THIRD_PARTY.test(path) || inToolFolder(path)

/** By its name alone, ignored or not. OpenCode keeps these from models, so they must not reach one by another way. */
export const holdsSecrets = (path: string) => /\.env(\.|$)/.test(path) && !path.endsWith(".env.example")

export const isLockfile = (path: string) => LOCKFILES.includes(posix.basename(path))

/** Any program can call a file a lock, so this is for where a wrong guess costs little. */
const mayBeLockfile = (name: string) => LOCKFILES.includes(name) || LIKE_A_LOCKFILE.test(name)

/** Whether the file only says what is installed. */
export const listsDependencies = (path: string) =>
  mayBeLockfile(posix.basename(path)) || DEPENDENCY_NAME.test(posix.basename(path))

export const isRunnerPlugin = (path: string) => PLUGIN_NAME.test(posix.basename(path))

export const isLoadedAnywhere = (path: string) => LOADED_ANYWHERE.test(path)

function isOutput(path: string, name: string) {
  if (OUTPUT_NAME.test(name) || COVERAGE_ASSET.test(path)) return true
  const folder = OUTPUT_FOLDER.exec(path)
  if (!folder || SOURCE_FOLDER.test(path.slice(0, folder.index + 1))) return false
  // Outputs are left out of the content that a pass is bound to, so only a bundler's code is one by its folder.
  if (folder[2] === "dist") return !isProgram(path) || /\.([cm]?js|d\.[cm]?ts)$/.test(name)
  if (folder[2] === "coverage") return !isProgram(path) && !CHECK_FILE.test(name)
  return languageOf(path) === null && !CHECK_FILE.test(name) && !DOCS_NAME.test(name)
}

/** A log beside tests may be what they compare with, so it counts as theirs. */
const isOutputAmongTests = (path: string, name: string) =>
  /\/(obj|test-results|TestResults)\//.test(path) ? !isProgram(path) : OUTPUT_NAME.test(name) && !name.endsWith(".log")

/** What a file is to a project's checks, by its root-relative path alone. */
export function fileKind(path: string): FileKind {
  const name = posix.basename(path)
  if (inToolFolder(path)) return "output"
  const amongTests = inTestFolder(path)
  if (inFixtureFolder(path) && (amongTests || !SOURCE_FOLDER.test(path))) return "test"
  if (amongTests ? isOutputAmongTests(path, name) : isOutput(path, name)) return "output"
  if (mayBeLockfile(name)) return "data"
  if (CHECK_FILE.test(name) || CHECK_PATH.test(path)) return "check"
  if (amongTests || TEST_NAME.test(name) || TEST_SUPPORT.test(path)) return "test"
  if (EXPECTED_OUTPUT.test(path) && !isProgram(path)) return "test"
  if (DOCS_NAME.test(name) || (DOCS_FOLDER.test(path) && DOCS_ASSET.test(name))) return "docs"
  return languageOf(path) ? "source" : "data"
}

/** Whether a runner runs this file, as opposed to a helper or a fixture. */
export function isTestFile(path: string) {
  if (languageOf(path) === null || inFixtureFolder(path) || fileKind(path) !== "test") return false
  const name = posix.basename(path)
  return TEST_NAME.test(name) || FILE_NAMES.some((files) => files.runsAsTest?.(path, name))
}

const INLINE_TESTS = patternOf(({ tests }) => tests?.inline)

export const mayHaveInlineTests = (path: string) => INLINE_TESTS.test(path)

/** A file of test cases, as opposed to a helper, fixture or snapshot that others use. */
export const holdsCases = (path: string) =>
  isTestFile(path) || (mayHaveInlineTests(path) && fileKind(path) === "source")
