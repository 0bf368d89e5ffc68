/** Takes a POSIX shell's text apart into its commands, without running or expanding anything. */

export interface ShellCommand {
  /** The program and its arguments, without quotes, variables in front or redirections. */
  words: string[]
  /** The same words as they were written. */
  written: string[]
  /** The variables that are set in front of it. */
  env: Record<string, string>
  /** The keywords and brackets in front of it, such as `if` or `(`. */
  keywords: string[]
  /** The operator that ends it, and where that stands in the text. At the end of the text it is empty. */
  end: string
  endsAt: number
}

const SUBSTITUTION = String.raw`\$\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\x60[^\x60]*\x60`
const QUOTED = String.raw`'[^']*'|"(?:\\[^]|[^"\\])*"`
const WORD = String.raw`(?:${QUOTED}|${SUBSTITUTION}|\\[^\n]|[^\s;&|()<>\\])+`
const TOKEN = new RegExp(
  [
    String.raw`#.*|\\\n`,
    String.raw`(?:\d?>>?|&>>?|<{1,3})(?!\()&?[ \t]*(?:${WORD})?`,
    String.raw`(?<operator>&&|\|[|&]?|;;?|[&\n()])`,
    `(?<word>${WORD})`,
  ].join("|"),
  "g",
)
const HERE_DOCUMENT = /(<<-?[ \t]*["']?(\w+)["']?.*\n)([^]*?^[ \t]*\2)$/gm
const KEYWORD = /^(if|then|elif|else|fi|while|until|do|done|esac|[{}!])$/
const ASSIGNMENT = /^([A-Za-z_]\w*)=([^]*)$/

const unquote = (word: string) =>
  word.replace(/'([^']*)'|"((?:\\[^]|[^"\\])*)"|\\(.)/g, (_, single?: string, double?: string, escaped?: string) => {
    return single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? ""
  })

export const quote = (word: string) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)

const begin = (): ShellCommand => ({ words: [], written: [], env: {}, keywords: [], end: "", endsAt: 0 })

/** The commands in their order, without those inside a word. One may consist of keywords or variables alone. */
export function splitShell(text: string): ShellCommand[] {
  const plain = text.replace(HERE_DOCUMENT, (_, start: string, _name, body: string) => start + " ".repeat(body.length))
  const commands: ShellCommand[] = []
  let command = begin()
  function finish(end: string, endsAt: number) {
    const { words, keywords, env } = command
    if (words.length + keywords.length + Object.keys(env).length > 0) commands.push({ ...command, end, endsAt })
    command = begin()
  }
  for (const { groups = {}, index } of plain.matchAll(TOKEN)) {
    const { operator, word } = groups
    const isFirst = command.words.length === 0
    if (operator === "(" || operator === ")") {
      finish(operator, index)
      command.keywords.push(operator)
    } else if (operator) finish(operator, index)
    if (!word) continue
    const [, name, value = ""] = (isFirst && ASSIGNMENT.exec(word)) || []
    if (name) command.env[name] = unquote(value)
    else if (isFirst && KEYWORD.test(word)) command.keywords.push(word)
    else {
      command.words.push(unquote(word))
      command.written.push(word)
    }
  }
  finish("", text.length)
  return commands
}

const INNER = new RegExp(String.raw`'[^']*'|"(?<quoted>(?:\\[^]|[^"\\])*)"|\\.|(?<inner>${SUBSTITUTION})`, "g")

function substitutionsIn(text: string) {
  const found = [...text.matchAll(INNER)].flatMap(({ groups: { quoted = "", inner } = {} }) => {
    return inner ?? quoted.match(new RegExp(SUBSTITUTION, "g")) ?? []
  })
  return found.filter((one) => !one.startsWith("$((")).map((one) => one.slice(one.startsWith("$") ? 2 : 1, -1))
}

/** Every command that the text would run, also inside `$(…)`, as its words. */
export function commandsInShell(text: string): string[][] {
  const own = splitShell(text).map(({ words }) => words)
  const programs = own.filter(([first]) => first !== undefined && !["for", "case"].includes(first))
  return [...programs, ...substitutionsIn(text).flatMap(commandsInShell)]
}

/** `set -e` lets `a && b` fail in silence when a further command follows. This makes it end the shell. */
export function failingAnywhere(text: string) {
  const stops: number[] = []
  let [isList, isCondition] = [false, false]
  for (const { keywords, end, endsAt } of splitShell(text)) {
    for (const keyword of keywords) {
      if (["if", "elif", "while", "until"].includes(keyword)) isCondition = true
      if (["then", "do"].includes(keyword)) isCondition = false
    }
    isList ||= end === "&&"
    if (![";", "\n", "&"].includes(end)) continue
    if (isList && !isCondition && end !== "&") stops.push(endsAt + 1)
    isList = false
  }
  const parts = [0, ...stops].map((start, index) => text.slice(start, stops[index]))
  return parts.join(" (exit $?); ")
}
