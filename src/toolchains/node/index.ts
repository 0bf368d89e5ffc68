import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { ParallaxError } from "../../base/errors"
import { isReachable } from "../../base/process/programs"
import type { Toolchain } from "../toolchain"
import { audit, INSTALL_RECORDS } from "./audit"
import { soundBrowserScripts } from "./browser-scripts"
import { buildSteps, generators, packageNames } from "./builds"
import { ci } from "./ci"
import { discover } from "./discover"
import { BUILD_OUTPUT, files } from "./files"
import { grading } from "./grading"
import { loadedBy } from "./loaded-output"
import { packageJson, readScripts } from "./manifest"
import { output } from "./output"
import { isTypedAs, narrow, pick } from "./narrow"
import { calledIn, isCalled, withVerboseReporter } from "./scripts"
import { tests } from "./test-code"
import { forgetWireit, watchesOutsideCi, withGuards } from "./unattended"
import { unmet } from "./unmet"

export const node: Toolchain = {
  name: "node",
  ecosystems: ["node"],
  files,
  discover,
  ci,
  advice: 'a "test" script in package.json',
  parsesAlone: soundBrowserScripts,
  manifests: [packageJson],
  builds: { loadedBy, generators },
  installed: {
    audit,
    unmet,
    folders: ["node_modules"],
    vendored: ["bower_components", ".yarn"],
    programFolders: ["node_modules"],
    modules: {
      name: "node_modules",
      groups: /^@/,
      programs: ".bin",
      caches: /^\.(cache|vite|vite-temp|vitest|tmp|astro|nx|svelte2tsx)$/,
      records: INSTALL_RECORDS,
    },
  },
  run: {
    runners: ["mocha", "jest", "vitest", "ava", "tap"],
    // They make a runner take itself for the child of another, or a runtime for another program.
    removedVariables: [
      /^(NODE_TEST_\w+|NODE_CHANNEL_\w+|NODE_UNIQUE_ID|ELECTRON_RUN_AS_NODE|BUN_BE_BUN)$/,
      /^(JEST_WORKER_ID|MOCHA_WORKER_ID|VITEST|VITEST_(WORKER_ID|POOL_ID|MODE))$/,
      /^npm_(package_\w+|lifecycle_\w+|config_(local_prefix|workspaces?|if_present))$/i,
    ],
    // Task runners neither give stored results nor leave a daemon behind. Lerna follows Nx.
    variables: {
      TURBO_FORCE: "true",
      TURBO_DAEMON: "false",
      NX_SKIP_NX_CACHE: "true",
      NX_DAEMON: "false",
      MOON_CACHE: "write",
      WIREIT_CACHE: "none",
      RUSH_BUILD_CACHE_ENABLED: "0",
    },
    forget: (root, _changed, files) => forgetWireit(root, files),
    replays: [
      { line: /^\S+ cache hit( \(.*\))?, (replaying|suppressing) logs/m, remedy: "Give turbo --force" },
      { line: /^\s*Nx read the output from the cache/m, remedy: "Give nx --skip-nx-cache" },
    ],
    async argumentsFor(check, cwd) {
      const manifest = await readFile(join(cwd, "package.json"), "utf8").catch(() => "")
      return withGuards({ ...check, args: withVerboseReporter(check, manifest) }, manifest)
    },
    async prepare(check, cwd, env) {
      if (await watchesOutsideCi(check, cwd)) env.CI = "true"
      // Without this, the package manager would walk up and run another package's script.
      const manifest = join(cwd, "package.json")
      if (check.ecosystem === "node" && check.args[0] === "run" && !(await isReachable(manifest)))
        throw new ParallaxError(`${manifest} is missing. Restore it or change the check.`, "UNAVAILABLE")
      return undefined
    },
    searches: "node_modules/.bin",
    narrow,
    pick,
    isTypedAs,
  },
  output,
  tests,
  grading,
  definition: {
    interpreters: /^(node|tsx|ts-node|bun|deno|zx|babel-node|vite-node)$/,
    wrappers: /^(npx|bunx|pnpm|yarn|npm|cross-env|c8|nyc)$/,
    loadingOptions:
      /^--(require|import|(experimental-)?loader|opts|(test-)?reporter|test-global-setup|setupFiles\w*|globalSetup)$/,
    taskRunners: /\b(npm|pnpm|yarn|bun)\b/,
    endings: [".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", "/index.js"],
    configNames:
      /^(\.mocharc|\.taprc|\.nycrc|\.c8rc|(jest|vitest|vite|ava|playwright|karma)\.(config|conf|workspace)\b|tsconfig.*\.json$|\.npmrc$)/,
    settings: /(^|\/)(\.mocharc[^/]*|\.npmrc|\.yarnrc[^/]*|[tj]sconfig[^/]*\.json)$/,
    scripts: { manifest: "package.json", read: readScripts, calledIn, isCalled, runsAfter: /^post/ },
  },
  copy: {
    settingNames: /^\.pnp\./,
    optionVariables: ["NODE_OPTIONS"],
    // Left alone, pnpm would reinstall the linked dependencies for the copy's path.
    variables: { pnpm_config_verify_deps_before_run: "false" },
    // npm would wait for a network that is not there.
    confinedVariables: { npm_config_update_notifier: "false", npm_config_fetch_retries: "0" },
    build: { output: BUILD_OUTPUT, namesOf: packageNames, steps: buildSteps },
  },
}
