import { NATIVE_LANGUAGES } from "../shared/packages"
import { anyOf } from "../shared/patterns"
import type { FileNames } from "../toolchain"

export const LANGUAGES = {
  javascript: ["js", "jsx", "mjs", "cjs"],
  typescript: ["ts", "tsx", "mts", "cts"],
  vue: ["vue"],
  svelte: ["svelte"],
  astro: ["astro"],
}
export const SCRIPT = /\.[cm]?[jt]sx?$/
export const BUILD_OUTPUT: [RegExp, string[]] = [
  /^(dist([-_].+)?|build|lib|out|es|esm|cjs|types|generated)$/,
  ["package.json"],
]

const TEST_SUPPORT =
  /(^|\/)((jest|vitest)[.-]setup\.\w+|setupTests\.\w+|test(-utils?|-helpers?|Utils?|Helpers?)\.[cm]?[jt]sx?)$/
const HELPER = /(^|[/._-])(helpers?|support|utils?|setup|common|mocks?|fixtures?)([/.]|$)|(^|\/)_[^_]|\.d\.[cm]?ts$/i
const COMPILED = /(\.d\.[cm]?ts|\.[cm]?js|\.css)$/
const SOURCES = [".ts", ".tsx", ".mts", ".cts", ".scss", ".less"]

export const files: FileNames = {
  languages: LANGUAGES,
  checkedBy: [[/\b(node-gyp|cmake-js|prebuildify)\b/, NATIVE_LANGUAGES]],
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  checkNames: [
    /^(package|lerna|nx|turbo|rush|angular|biome|[tj]sconfig([.-].+)?)\.jsonc?$|^pnpm-workspace\.yaml$/,
    /^\.(npmrc|yarnrc|pnpmfile|mocharc|eslintrc|prettierrc|babelrc|swcrc|nycrc|c8rc|taprc|stylelintrc|oxlintrc)(\.\w+)?$/,
    /^\.(eslint|prettier|stylelint)ignore$|^(mocha\.opts|jasmine\.json|binding\.gyp|node\.config\.json)$/,
    /^(jest|vitest|vite|ava|playwright|cypress|karma|wdio|nyc)([.-][\w.-]+)?\.(config|conf|workspace)(\.[\w-]+)*\.\w+$/,
    /^(babel|eslint|prettier|stylelint|webpack|rollup|tsup|esbuild)\.config\.[\w.]+$|^([Gg]ulp|Grunt)file\.\w+$/,
  ],
  testFolders: /(^|\/)(__tests?__|__mocks__|__snapshots__|__fixtures__|cypress)\//,
  testNames: /[._-]test\.[cm]?[jt]sx?$|\.(spec|cy|e2e|e2e-spec|test-d)\.[cm]?[jt]sx?$|^tests?\.[cm]?[jt]sx?$/,
  testSupport: anyOf(TEST_SUPPORT, /\.snap$|^test-[^/]+\.[cm]?[jt]s$/),
  runsAsTest(path, name) {
    if (/^test-(?!util|helper|setup).+\.[cm]?[jt]s$/.test(name)) return true
    // node:test, mocha, ava and jest run every script in their folder, whatever its name.
    const inFolder = /(?:^|\/)(?:tests?|__tests__|spec)\/(.+\.[cm]?[jt]sx?)$/.exec(path)?.[1]
    return inFolder !== undefined && !HELPER.test(inFolder) && !TEST_SUPPORT.test(path)
  },
  typeTests: /\.test-d\.|(^|\/)(test-d|type-?tests?)\//,
  indexName: "index",
  toolFolders: /(^|\/)(node_modules|playwright-report|\.(nyc_output|turbo|next|nuxt|svelte-kit|parcel-cache))\//,
  outputNames: /\.tsbuildinfo$|^\.(eslint|stylelint)cache$/,
  remadeFolders: [".output", "storybook-static", ".angular", ".astro", ".docusaurus"],
  remadeBeside: [BUILD_OUTPUT, [/^public$/, ["gatsby-config.js", "gatsby-config.ts"]]],
  isRemadeFile: (path, exists) =>
    /(^|\/)next-env\.d\.ts$/.test(path) ||
    (COMPILED.test(path) && SOURCES.some((ending) => exists(path.replace(COMPILED, ending)))),
}
