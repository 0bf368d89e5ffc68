import { posix } from "node:path"

export type FileKind = "source" | "test" | "check" | "docs" | "data" | "output"

const EXTENSIONS = {
  javascript: "js jsx mjs cjs",
  typescript: "ts tsx mts cts",
  vue: "vue",
  svelte: "svelte",
  astro: "astro",
  python: "py pyi pyw pyx pxd",
  rust: "rs",
  go: "go",
  java: "java",
  kotlin: "kt kts",
  scala: "scala",
  groovy: "groovy",
  clojure: "clj cljs cljc",
  csharp: "cs",
  fsharp: "fs fsi fsx",
  vb: "vb",
  c: "c h",
  cpp: "cc cpp cxx hh hpp hxx cu",
  objc: "m mm",
  swift: "swift",
  ruby: "rb",
  php: "php",
  perl: "pl pm",
  lua: "lua",
  dart: "dart",
  elixir: "ex exs",
  erlang: "erl",
  haskell: "hs",
  ocaml: "ml mli",
  julia: "jl",
  r: "r",
  zig: "zig",
  shell: "sh bash zsh fish bats ps1 psm1 bat cmd",
  sql: "sql",
  css: "css scss sass less styl",
  html: "html htm ejs hbs pug njk jinja j2 erb cshtml razor",
  schema: "proto graphql gql prisma",
}
const LANGUAGES = new Map(
  Object.entries(EXTENSIONS).flatMap(([language, list]) => list.split(" ").map((ext) => [`.${ext}`, language])),
)
const SUPPORTING_LANGUAGES = new Set(["shell", "sql", "css", "html", "schema"])

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => `(?:${source})`).join("|"))

const LOCKFILE = /\.(lock|lockb|lockfile)$|[-.]lock\.(json|ya?ml)$|^npm-shrinkwrap\.json$|^go(\.work)?\.sum$/
const CHECK_FILE = anyOf(
  /^(package|lerna|nx|turbo|rush|angular|biome|deno|[tj]sconfig([.-].+)?)\.jsonc?$|^pnpm-workspace\.yaml$/,
  /^\.(npmrc|yarnrc|pnpmfile|mocharc|eslintrc|prettierrc|babelrc|swcrc|nycrc|c8rc|taprc|stylelintrc|oxlintrc)(\.\w+)?$/,
  /^\.(eslint|prettier|stylelint)ignore$|^(bunfig\.toml|mocha\.opts|jasmine\.json|binding\.gyp|node\.config\.json)$/,
  /^(jest|vitest|vite|ava|playwright|cypress|karma|wdio|nyc)([.-][\w.-]+)?\.(config|conf|workspace)(\.[\w-]+)*\.\w+$/,
  /^(babel|eslint|prettier|stylelint|webpack|rollup|tsup|esbuild)\.config\.[\w.]+$|^([Gg]ulp|Grunt)file\.\w+$/,
  /^(pyproject|\.?pytest|\.?ruff|uv|poetry|hatch)\.toml$|^(\.?pytest|tox|\.?mypy)\.ini$|^setup\.(py|cfg)$/,
  /^(noxfile\.py|Pipfile|pyrightconfig\.json|\.flake8|\.?pylintrc|\.coveragerc)$|^([\w-]+[-_])?requirements.*\.(txt|in)$/,
  /^(Cargo|\.?clippy|\.?rustfmt|nextest)\.toml$|^rust-toolchain(\.toml)?$|^go\.(mod|work)$|^\.golangci\.\w+$/,
  /^pom\.xml$|\.gradle(\.kts)?$|^gradle(-wrapper)?\.properties$|^(mvnw|gradlew)(\.cmd|\.bat)?$|\.versions\.toml$/,
  /\.(csproj|fsproj|vbproj|slnx?|runsettings)$|^Directory\.\w+\.(props|targets)$|^(global\.json|[Nn]u[Gg]et\.[Cc]onfig)$/,
  /^(GNUm|M|m)akefile$|\.mk$|^\.?[Jj]ustfile$|\.just$|^(CMakeLists\.txt|meson\.build)$/,
  /^(Gemfile|Rakefile|\.rspec|composer\.json|phpunit\.xml(\.dist)?)$/,
)
const CHECK_PATH = /(^|\/)(\.cargo\/config(\.toml)?$|\.mvn\/)/

const TEST_FOLDER = anyOf(
  /(^|\/)(tests?|__tests?__|__mocks__|__snapshots__|__fixtures__|testdata|e2e|cypress)\//,
  /(^|\/)((unit|integration|e2e|functional|acceptance)[-_]tests?|test[-_](data|fixtures|utils|helpers))\//,
  /(^|\/)(Tests|[\w.]+\.\w*Tests?|src\/(\w+Test|testFixtures)\/(java|kotlin|scala|groovy|resources))\//,
)
const SPEC_FOLDER = /(^|\/)specs?\//
const FIXTURE_FOLDER = /(^|\/)(_*(test[-_]?)?fixtures?_*|test[-_]?data|__mocks__|__snapshots__)\//i
const TEST_NAME = anyOf(
  /[._-]test\.[cm]?[jt]sx?$|\.(spec|cy|e2e|e2e-spec|test-d)\.[cm]?[jt]sx?$|^tests?\.[cm]?[jt]sx?$/,
  /^test_.*\.py$|_test\.py$|^tests?\.py$|_test\.go$|_(spec|test)\.rb$|_test\.(c|cc|cpp|dart|exs)$|\.bats$/,
)
/** Names that mean a test only inside a test folder: `ABTest.java` and `test-runner.js` can be product code. */
const TEST_NAME_IN_FOLDER = anyOf(
  /^Test.*\.(java|kt)$|(Tests?\d*|TestCase|IT|Spec)\.(java|kt|scala|groovy|cs|fs|vb|php|swift)$/,
  /^test(?!ing|util|helper|base|case|lib|settings)\w+\.py$|^test-(?!util|helper|setup).+\.[cm]?[jt]s$/,
)
const TEST_AT_ROOT = /^test-[^/]+\.[cm]?[jt]s$/
const TEST_SUPPORT_NAME = anyOf(
  /^conftest\.py$|\.snap$|^(jest|vitest)[.-]setup\.\w+$|^setupTests\.\w+$|^tests\.rs$/,
  /^test(-utils?|-helpers?|Utils?|Helpers?)\.[cm]?[jt]sx?$/,
)
/** What tests compare with, wherever it is kept. */
const EXPECTED_OUTPUT = /(^|\/)(goldens?|expected([-_]\w+)?)(\/|\.\w+$)|\.(golden|expected|approved)(\.\w+)?$/
const HELPER = /(^|[/._-])(helpers?|support|utils?|setup|common|mocks?|fixtures?)([/.]|$)|(^|\/)_[^_]|\.d\.[cm]?ts$/i

const TOOL_FOLDER = anyOf(
  /(^|\/)(node_modules|__pycache__|htmlcov|lcov-report|playwright-report|[^/]+\.egg-info)\//,
  /(^|\/)\.(nyc_output|(pytest|mypy|ruff)_cache|hypothesis|tox|nox|venv|gradle|turbo|next|nuxt|svelte-kit|(parcel-)?cache)\//,
  /(^|\/)(target\/(debug|release|surefire-reports|(test-)?classes|maven-status|generated-[\w-]+)|(bin|obj)\/(Debug|Release))\//,
)
const OUTPUT_FOLDER = /(^|\/)(coverage|dist|build|out|target|obj|reports?|test-(results|reports)|TestResults)\//
const SOURCE_FOLDER = /(^|\/)(src|lib|app|source|pkg|internal|cmd|scripts)\//
const OUTPUT_NAME = anyOf(
  /\.(log|tsbuildinfo|pyc|pyo|lcov|trx|profraw|class|o)$|^\.(eslint|stylelint)cache$|^\.coverage(\..+)?$|^\.DS_Store$/,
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
  if (LOCKFILE.test(name)) return "data"
  if (CHECK_FILE.test(name) || CHECK_PATH.test(path)) return "check"
  if (amongTests || TEST_AT_ROOT.test(path) || TEST_NAME.test(name) || TEST_SUPPORT_NAME.test(name)) return "test"
  if (EXPECTED_OUTPUT.test(path) && !isProgram(path)) return "test"
  if (DOCS_NAME.test(name) || (DOCS_FOLDER.test(path) && DOCS_ASSET.test(name))) return "docs"
  return languageOf(path) ? "source" : "data"
}

/** Whether a runner runs this file, as opposed to a helper or a fixture. */
export function isTestFile(path: string) {
  if (languageOf(path) === null || inFixtureFolder(path) || fileKind(path) !== "test") return false
  const name = posix.basename(path)
  if (TEST_NAME.test(name) || TEST_NAME_IN_FOLDER.test(name)) return true
  if (name.endsWith(".rs")) return /(^|\/)tests(\/[^/]+|\/[^/]+\/main)?\.rs$/.test(path)
  if (TEST_SUPPORT_NAME.test(name)) return false
  // node:test, mocha, ava and jest run every script in their folder, whatever its name.
  const inFolder = /(?:^|\/)(?:tests?|__tests__|spec)\/(.+\.[cm]?[jt]sx?)$/.exec(path)?.[1]
  return inFolder !== undefined && !HELPER.test(inFolder)
}
