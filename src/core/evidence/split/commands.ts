/** Reads what a shell line, a Makefile or a justfile would run. It errs towards seeing too little. */
import { posix } from "node:path"

const INTERPRETER =
  /^(node|tsx|ts-node|bun|deno|zx|babel-node|vite-node|(ba|z|da)?sh|source|\.|python[\d.]*|py|ruby|perl|pwsh|powershell|awk|\$\W?\w+\W?)(\.exe)?$/
const WRAPPER =
  /^(npx|bunx|pnpm|yarn|npm|uv|poetry|pipenv|pdm|exec|run|env|cross-env|time|timeout|c8|nyc|coverage|if|then|else|do|!|\d+|\w+=.*|-.*)$/
const LOADS_FILE =
  /^(-r|-c|-f|-p|--(require|import|loader|experimental-loader|config|config-file|rcfile|project|file|opts|settings|justfile|env-file|(test-)?reporter|test-global-setup|setupFiles\w*|globalSetup))$/

export const wordsOf = (text: string) => text.split(/[\s"'`;&|()<>,[\]]+/).filter(Boolean)

/** The words that stand where a program, a script or a file to load would. */
export function executedWords(text: string) {
  const words: string[] = []
  const plain = text
    .replace(/\\\r?\n/g, " ")
    .replace(/\$\(dirname [^)]*\)|\$\{0%\/\*\}/g, ".")
    .replace(/\$\((\w+)\)/g, "$$$1")
  for (const command of plain.split(/[\n;&|`()]+/)) {
    const parts = wordsOf(command.replace(/^\s*[@+-]+|(^|\s)#.*/g, "").replace(/(\s--?[\w-]+)=/g, "$1 "))
    let expectsProgram = true
    parts.forEach((word, index) => {
      const previous = parts[index - 1] ?? ""
      if (LOADS_FILE.test(previous)) words.push(word)
      else if (expectsProgram && !WRAPPER.test(word)) {
        words.push(previous === "-m" ? word.replaceAll(".", "/") : word)
        expectsProgram = INTERPRETER.test(posix.basename(word)) || word === "include"
      }
    })
  }
  return words
}

/** The recipes of the `called` targets, with simple variables filled in. Their prerequisites join `called`. */
export function recipesOf(text: string, called: Set<string>) {
  const variables = new Map([...text.matchAll(/^(\w+)\s*[:?]?=\s*(.*)$/gm)].map((match) => [match[1], match[2]]))
  const expanded = text.replace(/\$[({](\w+)[)}]|\{\{\s*(\w+)\s*\}\}/g, (whole, make?: string, just?: string) => {
    return variables.get(make ?? just) ?? whole
  })
  const rules = [...expanded.matchAll(/^@?([\w%][^:=\n]*):(?!=)(.*)((?:\r?\n[ \t].*|\r?\n(?=\s))*)/gm)]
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

/** What a script or a config file names: its strings, its Python imports, and bare values. */
export function mentionedWords(text: string) {
  const imports = [...text.matchAll(/^[ \t]*(?:from\s+\.*(\w[\w.]*|\.)\s+import\s+(\w+)|import\s+([\w.]+))/gm)]
  const modules = imports.flatMap(([, from, name, whole]) => (from ? [from, `${from}.${name}`] : [whole ?? ""]))
  return [...modules.map((name) => name.replaceAll(".", "/")), ...wordsOf(text.replace(/<rootDir>\/|[={}:]/g, " "))]
}
