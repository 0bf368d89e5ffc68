import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { wordsOf } from "../shared/text"
import type { Package, Project, Toolchain } from "../toolchain"
import { followTargets } from "./follow"
import { outdateObjects } from "./headers"

const TARGETS = ["verify", "test", "check"]

const TASK_RUNNERS = [
  {
    program: "make",
    file: /(^|\/)(GNUm|M|m)akefile$/,
    targetsOf: (text: string) =>
      [...text.matchAll(/^([^\s#:=][^#:=\n]*)::?(?![:=])/gm)].flatMap((match) => match[1]?.split(/\s+/) ?? []),
  },
  {
    program: "just",
    file: /(^|\/)\.?[Jj]ustfile$/,
    // Only recipes that can be called with no arguments.
    targetsOf: (text: string) =>
      [
        ...text
          .replace(/^alias +([\w-]+) *:=.*/gm, "$1:")
          .matchAll(/^@?([\w-]+)(?: +(?:\*\$?\w+|[+$]*\w+=(?:"[^"\n]*"|'[^'\n]*'|\w+)))* *:(?!=)/gm),
      ].map((match) => match[1]),
  },
] as const

/** Makefiles and justfiles with a target that checks the project. One for each folder. */
async function discover(project: Project): Promise<Package[]> {
  const packages = new Map<string, Package>()
  for (const { program, file, targetsOf } of TASK_RUNNERS) {
    for (const path of project.own(file)) {
      const dir = posix.dirname(path)
      if (project.isSample(dir) || packages.has(dir)) continue
      const declared = targetsOf(((await project.read(path)) ?? "").replace(/^\uFEFF/, ""))
      const target = TARGETS.find((name) => declared.includes(name))
      if (!target) continue
      const id = `${dir}:${program}:${target}`
      const check: Check = { id, command: program, args: [target], dir, ecosystem: program, runsTests: true }
      packages.set(dir, { dir, ecosystem: program, languages: "any", checks: [check] })
    }
  }
  return [...packages.values()]
}

/** The recipes of the `called` targets, with simple variables filled in. Their prerequisites join `called`. */
function recipesOf(text: string, called: Set<string>) {
  const variables = new Map([...text.matchAll(/^(\w+)\s*[:?]?=\s*(.*)$/gm)].map((match) => [match[1], match[2]]))
  const expanded = text.replace(/\$[({](\w+)[)}]|\{\{\s*(\w+)\s*\}\}/g, (whole, make?: string, just?: string) => {
    return variables.get(make ?? just) ?? whole
  })
  const rules = [
    ...expanded
      .replace(/^alias +([\w-]+) *:=/gm, "$1:")
      .matchAll(/^@?([\w%][^:=\n]*):(?!=)(.*)((?:\r?\n[ \t].*|\r?\n(?=\s))*)/gm),
  ]
  const recipes = new Set<string>(
    expanded.match(/^-?(include|import) .*/gm)?.map((line) => line.replace(/^\S+/, "include")),
  )
  for (const target of called) {
    for (const [, names = "", prerequisites = "", recipe = ""] of rules) {
      if (!wordsOf(names).includes(target)) continue
      recipes.add(recipe)
      const recursive = recipe.split("\n").filter((line) => /\b(make|just)\b/i.test(line))
      for (const word of wordsOf([prerequisites, ...recursive].join(" "))) called.add(word)
    }
  }
  return [...recipes].join("\n")
}

const RECIPE_FILES = ["GNUmakefile", "Makefile", "makefile", "justfile", "Justfile", ".justfile"]
const RECIPE_FILE = /^(GNUm|M|m)akefile$|^\.?[Jj]ustfile$|\.(mk|just)$/

export const make: Toolchain = {
  name: "make",
  ecosystems: ["make", "just"],
  files: { checkNames: [RECIPE_FILE] },
  discover,
  ci: { follow: followTargets },
  advice: 'a "test" target in a Makefile',
  run: {
    removedVariables: [/^(MAKEFLAGS|MFLAGS|MAKELEVEL)$/, /^JUST_(DRY_RUN|JUSTFILE|WORKING_DIRECTORY|NO_DEPS)$/],
    forget: outdateObjects,
    replays: [{ line: /^\S*\/\/\S+\s+\(cached\) PASSED in /m, remedy: "Give bazel test --nocache_test_results" }],
    notFound: /^g?make(?:\[\d+\])?: (\S+): (?:No such file or directory|[Cc]ommand not found)$/m,
  },
  definition: {
    loadingOptions: /^--justfile$/,
    taskRunners: /\b(make|just)\b/,
    recipes: {
      fileNames: RECIPE_FILE,
      readBy: (command) => (/\b(make|just)\b/i.test(command) ? RECIPE_FILES : []),
      commandsOf: recipesOf,
    },
  },
}
