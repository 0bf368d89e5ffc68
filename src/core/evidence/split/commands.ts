/** Reads what a shell line would run. It errs towards seeing too little. */
import { posix } from "node:path"
import { fromToolchains, patternOf } from "../../../toolchains"
import { wordsOf } from "../../../toolchains/shared/text"

const INTERPRETER = patternOf(
  ({ definition }) => definition?.interpreters,
  /^((ba|z|da)?sh|source|\.|ruby|perl|pwsh|powershell|awk|\$\W?\w+\W?)$/,
)
const WRAPPER = patternOf(
  ({ definition }) => definition?.wrappers,
  /^(exec|run|env|time|timeout|if|then|else|do|!|\d+|\w+=.*|-.*)$/,
)
const LOADS_FILE = patternOf(
  ({ definition }) => definition?.loadingOptions,
  /^(-r|-c|-f|-p|--(config|config-file|rcfile|project|file|settings|env-file))$/,
)

/** A call in a program that is given on the command line. What it loads is no more the check than what a test loads. */
const INLINE_CALL = /(?<=\w)\(\\?["'][^)]*\)/g

export const loadedInline = (text: string) => wordsOf((text.match(INLINE_CALL) ?? []).join(" ").replaceAll("\\", " "))

/** The words that stand where a program, a script or a file to load would. */
export function executedWords(text: string) {
  const words: string[] = []
  const plain = text
    .replace(INLINE_CALL, "")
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
        expectsProgram = INTERPRETER.test(posix.basename(word, ".exe")) || word === "include"
      }
    })
  }
  return words
}

/** What a script or a config file names: its strings, its imports, and bare values. */
export function mentionedWords(text: string) {
  const modules = fromToolchains(({ definition }) => definition?.importsIn?.(text))
  return [...modules, ...wordsOf(text.replace(/<rootDir>\/|[={}:]/g, " "))]
}
