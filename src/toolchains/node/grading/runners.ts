/** How each runner is made to run without coverage, and to run only some tests. */
import { escapeRegExp, uniq } from "es-toolkit"
import type { TestKey } from "./current-test"
import { textOf, type Word, wordOf } from "./steps"

export interface Narrowing {
  /** Relative to the runner's folder. Null for all tests. */
  files: string[] | null
  /** Null for every test in the files. */
  tests: TestKey[] | null
  stopsEarly: boolean
}

export interface Runner {
  command: RegExp
  whole(words: Word[]): Word[]
  /** Given the result of `whole`. */
  narrowed(words: Word[], narrowing: Narrowing): Word[]
}

/** More would not fit on a command line everywhere. */
const LONGEST_PATTERN = 4000
/** Starting workers costs more than it saves for fewer files. */
const FILES_FOR_WORKERS = 5
/** Options that take no value, so that the word after them names tests. */
const FLAG =
  /=|^(-i|--(test|test-only|test-force-exit|no-.*|experimental-(?!loader|default-type|config-file|test-isolation|specifier).*|enable-source-maps|expose-gc|trace-\w+|run|ci|verbose|silent|runInBand|forceExit|passWithNoTests|detectOpenHandles|colors?|globals))$/
const TAKES_LIST =
  /^--(selectProjects|ignoreProjects|projects|reporters|roots|setupFiles\w*|test(Match|Regex|Path\w+))$/

const has = (words: Word[], option: RegExp) => words.some(({ plain }) => option.test(plain))
const adding = (words: Word[], ...more: (string | false | null)[]) => [
  ...words,
  ...more.flatMap((word) => (word ? wordOf(word) : [])),
]

/** Without these options, and the values that follow them. */
const without = (words: Word[], flags: RegExp, valued = /^$/) =>
  words.filter(({ plain }, at) => {
    const before = words[at - 1]?.plain ?? "-"
    const isValue = valued.test(before) || (flags.test(before) && /^(true|false)$/.test(plain))
    return !isValue && !flags.test(plain) && !valued.test(plain.split("=")[0] ?? "")
  })

function withoutSpecs(words: Word[]) {
  let option = ""
  return words.filter(({ plain }, at) => {
    const isValue = option !== "" && !FLAG.test(option)
    if (plain.startsWith("-")) option = plain
    else if (!TAKES_LIST.test(option)) option = ""
    return at === 0 || plain.startsWith("-") || isValue
  })
}

/** Runners differ in how they join titles, so it matches a test's own. A namesake that runs as well does no harm. */
function patternFor(option: string, titles: string[] | undefined) {
  const pattern = titles && `(${uniq(titles).map(escapeRegExp).join("|")})\\s*$`
  return pattern && pattern.length < LONGEST_PATTERN && !/[\0\n]/.test(pattern) ? `${option}=${pattern}` : null
}

const ownTitles = (tests: TestKey[] | null) => tests?.map(({ titles }) => titles.at(-1)?.trim() ?? "")

const jest: Runner = {
  command: /^(jest|node( -\S+)* \S*(jest\.js|\/jest))( |$)/,
  whole: (words) =>
    adding(
      without(words, /^--(coverage|collectCoverage)(=|$)|^--bail$/),
      "--coverage=false",
      !has(words, /^(-u|--(no-)?ci|--update-?[sS]napshot)\b/) && "--ci",
      !has(words, /^--(reporters?|json|verbose)\b/) && "--verbose",
    ),
  narrowed(words, { files, tests, stopsEarly }) {
    const start = words.findIndex(({ plain }) => /jest(\.js)?$/.test(plain))
    const isFew = files !== null && files.length < FILES_FOR_WORKERS
    return adding(
      files ? [...words.slice(0, start), ...withoutSpecs(words.slice(start))] : words,
      isFew && !has(words, /^(-[iw]|--(runInBand|max-?[wW]orkers))/) && "--runInBand",
      stopsEarly && !has(words, /^(-b|--bail)/) && "--bail=1",
      !has(words, /^(-t|--testNamePattern)/) && patternFor("--testNamePattern", ownTitles(tests)),
      ...(files ? ["--runTestsByPath", ...files] : []),
    )
  },
}

const vitest: Runner = {
  command: /^vitest(?! (bench|related|typecheck))( |$)/,
  whole: (words) =>
    adding(
      without(words, /^(run|watch|--run|--watch|--coverage(\.enabled)?(=.*)?|--typecheck)$/),
      "--coverage.enabled=false",
      !has(words, /allow-?only/i) && "--allowOnly=false",
      !has(words, /^--reporter/) && "--reporter=verbose",
      "--run",
    ),
  narrowed: (words, { files, tests, stopsEarly }) =>
    adding(
      files ? withoutSpecs(words) : words,
      stopsEarly && !has(words, /^--bail/) && "--bail=1",
      !has(words, /^(-t|--testNamePattern)/) && patternFor("--testNamePattern", ownTitles(tests)),
      ...(files ?? []),
    ),
}

const nodeTest: Runner = {
  command: /^(node|tsx)( \S+)* --test( |$)/,
  whole: (words) => without(words, /^--experimental-test-coverage$/, /^--test-coverage-\w+$/),
  narrowed(words, { files, tests }) {
    if (!files) return words
    // A subtest runs only if the tests around it do.
    const titles = tests?.flatMap((test) => test.titles)
    const pattern = !has(words, /^--test-name-pattern/) && patternFor("--test-name-pattern", titles)
    return adding(withoutSpecs(words), pattern, ...files)
  },
}

/** Its hooks choose the tests. */
export const mocha: Runner = {
  command: /^(_?mocha|node( -\S+)* \S*\/_?mocha(\.js)?)( |$)/,
  whole: (words) => words,
  narrowed: (words, { stopsEarly }) => adding(words, stopsEarly && "--bail"),
}

export const runnerOf = (words: Word[]) =>
  [jest, vitest, nodeTest, mocha].find(({ command }) => command.test(textOf(words)))
