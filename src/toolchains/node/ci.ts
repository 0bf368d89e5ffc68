import { join, resolve } from "node:path"
import { isReachable } from "../../base/process/programs"
import type { KnownChecks, KnownTool } from "../known-checks"
import { readText, upFrom } from "../shared/packages"
import { followScript } from "./follow"
import { readScripts } from "./manifest"
import { absentPackage } from "./unmet"

/** Options whose value does not choose tests. */
const HAS_OTHER_VALUE =
  /^(-[Rrtwj]|--(\w*-?reporters?[\w-]*|require|import|loader|(test)?-?timeout|slow|retr\w+|\w*workers|jobs|coverage[\w.]+|outputFile[\w.]*|pool|shard))$/i
const CHOOSES =
  /^(-c|--(config|projects?|selectProjects|dir|root|rootDir|workspace|mode|recursive|typecheck[\w.]*))(=|$)/

const suite = (words: string[]) =>
  words
    .slice(1)
    .filter((word, at) =>
      word.startsWith("-") ? CHOOSES.test(word) : word !== "run" && !HAS_OTHER_VALUE.test(words[at] ?? ""),
    )
const onlyFilters = (chosen: string[]) => !chosen.some((word) => word.startsWith("-"))

const runner = (command: RegExp, isPartOfAll?: KnownTool["isPartOfAll"]): KnownTool => {
  return { command, kind: "test", suite, isPartOfAll }
}

const tools: KnownTool[] = [
  runner(/^vitest(?! (bench|watch|dev))( |$)/, onlyFilters),
  runner(/^(jest|ava|tap|jasmine|uvu|borp)( |$)/, onlyFilters),
  runner(/^(node|tsx)( \S+)* --test( |$)/, onlyFilters),
  runner(/^(_?mocha|tape)( |$)/),
  { command: /^(tsc|tsgo|vue-tsc)(?=.* (--noEmit|-b|--build)( |$))(?!.* (-w|--clean))/i, kind: "lint" },
  { command: /^(tsc|tsgo|vue-tsc)(?!.* (-w|--clean|--init))( |$)/, kind: "build", onlyChecksWith: ["--noEmit"] },
  { command: /^prettier( |$)/, kind: "lint", rewrites: /^(?!.* (--check|-c|-l|--list-different)( |$))| -w( |$)/ },
  { command: /^(oxfmt|dprint)( |$)/, kind: "lint", rewrites: /^(?!.* (--)?check)/ },
  { command: /^(eslint|oxlint|xo|standard|semistandard|ts-standard|stylelint|tslint|jshint)( |$)/, kind: "lint" },
  { command: /^(biome (check|ci|lint|format)|next lint|astro check|flow check|svelte-check)( |$)/, kind: "lint" },
  {
    command: /^(tsd|tstyche|knip|markdownlint(-cli2)?|cspell|depcruise|publint)( |$)/,
    kind: "lint",
    rewrites: / -f( |$)/,
  },
  {
    command: /^(tsup|tsdown|unbuild|obuild|rollup|esbuild|swc|babel|webpack|vite build)(?!.* -w\b)( |$)/,
    kind: "build",
  },
]

const USUAL =
  /^(lint|check|types|type-?check|tsc|(lint|check|test|format|fmt|prettier)[:-](types?|ts|check|lint|format))$/

export const ci: KnownChecks = {
  tools,
  setup:
    /^(npm|pnpm|yarn|bun) (ci|i|install|add|update|uninstall|rm|remove|link|config|set|cache|store|ls|list|rebuild)( |$)|^yarn( --\S+)*$|^(corepack|nvm|playwright install|(nyc|c8) (report|merge))( |$)/,
  // Without its launcher a tool is found only where it is installed, and so is never downloaded.
  prefix:
    /(npx|bunx|(npm|pnpm|yarn) exec|pnpm dlx)( (-y|--yes|--no|--no-install|--))* (?!-)|cross-env |(\.\/)?node_modules\/\.bin\/|(c8|nyc)( --?\S+( (?!node |mocha|ava|tap|npm)[\w.]+)?)* (?!report|merge|check-coverage|-)/,
  runsFile: /^(node|tsx)$/,
  follow: followScript,
  async usualSteps(project) {
    const { commands } = readScripts(await readText(project, ".", "package.json"))
    // That one script is the project's whole check.
    if (commands.has("verify")) return []
    return [...commands.keys()]
      .filter((name) => USUAL.test(name))
      .map((name) => ({ file: "package.json", run: `npm run ${name}` }))
  },
  toolFolders: (dir, { cwd, dependenciesRoot }) =>
    upFrom(dir).flatMap((folder, up) =>
      [resolve(cwd, "../".repeat(up)), resolve(dependenciesRoot, folder)].map((one) =>
        join(one, "node_modules", ".bin"),
      ),
    ),
  // Yarn's Plug'n'Play keeps no folder of programs.
  findsOwnTools: (root) => isReachable(join(root, ".pnp.cjs")),
  absentPackage,
  // With a syntax error anywhere, the compiler checks no types.
  gaveUp: /error TS1(00\d|1[0-6]\d|43\d):/,
}
