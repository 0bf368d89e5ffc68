/** Tells a value that only a test would pick from one that has a meaning of its own. Pure. */
import { escapeRegExp, upperFirst, words } from "es-toolkit"
import type { Branch } from "./branches"
import type { Literal } from "./values"

/** Beside the powers of two: a whole, and where angles, clocks and calendars turn over. */
const LIMITS = [100, 90, 180, 270, 360, 12, 23, 24, 31, 59, 60]
const NAMES_A_LIMIT = /^(max|min|maximum|minimum|limit|default|last|first|unknown|invalid|sentinel|eof|none)$/
/** Inputs whose numbers name something, and are no amounts. */
const NAMES_A_CODE =
  /^(status|code|errno|port|signal|sig|type|kind|version|major|minor|level|mode|op|opcode|tag|flags?|month|weekday|hour|byte|char|ch|cp|rune|radix|bits|family|protocol|rank)$/
const IN_BYTES = /^(bytes|buf(fer)?|data|header|magic)\[/
/** The status codes and ports of the web. */
const WELL_KNOWN = /^(10[0-3]|20[0-8]|30[0-8]|4[0-2]\d|431|451|50\d|51[01]|80|443)$/
const PLACEHOLDER = /^(hello|world|foo|bar|baz|foobar|abc\w{0,3}|xyz|lorem|alice|bob|john|jane|racecar|madam)$/
/** A keyword, an option, a unit, a route, a locale or a media type. */
const KEYWORD = /^([-+.:/@#$%&<\\_]{0,2}\p{L}|\/\d)[\p{L}\p{N}]*([-_./+:]{1,2}[\p{L}\p{N}*]+)*[_:;>+#]{0,3}$/u
const EDGE_TEXT =
  /^(\\?.|\\[ux][\da-f{}]+|(\\[a-z0]|[^\p{L}1-9])*|[-+:]*1(\.0+)?|0[xob]|\[object \w+\]|(9999|1970)-.*|(127|255)\.[\d.]+|(24:00|23:59)[:\d]*|(--)?0?2[-/]29)$/isu

const wordsOf = (text: string) => words(text).map((word) => word.toLowerCase())
const lettersOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")

/** Its numbers and words, whatever stands between them. */
export const tokensOf = (text: string): string[] =>
  text
    .replace(/\\[a-z]/g, " ")
    .toLowerCase()
    .match(/\d+(?:_\d{3})*|\p{L}+/gu)
    ?.map((token) => token.replaceAll("_", "")) ?? []

function isLimit(size: number) {
  const isPowerOfTwo = (number: number) => number >= 128 && Number.isInteger(Math.log2(number))
  return (
    size === 0 ||
    size === 1 ||
    LIMITS.includes(size) ||
    /^9{3,}$/.test(String(size)) ||
    isPowerOfTwo(size) ||
    isPowerOfTwo(size + 1)
  )
}

/** Zero, one, a limit, nothing, one character or only punctuation. */
export function isEdge({ value, name = "" }: Literal) {
  if (wordsOf(name).some((word) => NAMES_A_LIMIT.test(word))) return true
  return typeof value === "number" ? isLimit(Math.abs(value)) : EDGE_TEXT.test(value)
}

/** Whether the general path has one of the branch's inputs in the place of `@`. */
function generalPathHas({ subjects, generalPath }: Branch, pattern: string) {
  const names = subjects.map((subject) => escapeRegExp(subject.replace(/\[.*/, ""))).join("|")
  return new RegExp(pattern.replaceAll("@", () => String.raw`(?<![\w$])(?:${names})(?![\w$])`)).test(generalPath)
}

const computes = (branch: Branch) =>
  generalPathHas(branch, String.raw`@\s*(?:[-*/%]|\+(?!\s*["'\x60]))|(?:[-*/%]|(?<!["'\x60]\s*)\+)\s*@`)
const takesApart = (branch: Branch) =>
  generalPathHas(branch, String.raw`\b(?:of|in|range) @|\blist\(@|\.\.\.@|@(?:\[|\.(?:split|char|bytes|toCharArray))`)
/** It does more with the input than to compare it. */
const uses = (branch: Branch) =>
  generalPathHas(branch, String.raw`(?<!(?:switch|match|case)[ (]*|[=!]=\s*)@(?!\s*[=!]=)`)

/** It gives a number that is itself no edge. */
const givesAmount = ({ answer }: Branch) =>
  answer?.some((one) => typeof one.value === "number" && !isEdge(one)) === true

export const recursionsIn = ({ owner, generalPath }: Branch) =>
  owner ? generalPath.split(new RegExp(String.raw`\b${escapeRegExp(owner)}\(`)).length - 1 : 0

/** The general path only puts the input into a text. */
const PRINTING = /\b(String|str|Itoa)\(\w+\)|\w+\.to_?[sS]tring\(\)|\$?\{\w+\}|["'`]\s*\+\s*\w+|\w+\s*\+\s*["'`]/g

function isCode({ subjects, literals, owner }: Branch, { value, text }: Literal) {
  const isNamed = (subject: string) =>
    IN_BYTES.test(subject) || NAMES_A_CODE.test(wordsOf(subject).findLast((word) => /\D/.test(word)) ?? "")
  const isLeapDay = [2, 29].every((part) => literals.some((one) => one.value === part))
  const isMonth = /days|month/i.test(owner) && Number(value) <= 12
  return /^0[xob]/i.test(text) || subjects.some(isNamed) || isLeapDay || isMonth
}

function isParticularNumber(branch: Branch, literal: Literal) {
  const { literals, answer, generalPath } = branch
  const size = Math.abs(Number(literal.value))
  if (isCode(branch, literal)) return false
  if (literals.filter((one) => typeof one.value === "number").length > 1) return true
  // A recursion needs a base case for each of its calls.
  const recursions = recursionsIn(branch)
  if (recursions > 0 && size <= Math.max(2, recursions)) return false
  const givesNumber = answer?.some((one) => typeof one.value === "number" && Math.abs(one.value) > 1) === true
  if (size === 2) return givesNumber && answer[0]?.value !== 2
  // The general path turns on the same number, so it is a boundary.
  const spelt = escapeRegExp(literal.name ?? String(size))
  if (new RegExp(String.raw`[<>%]=?\s*${spelt}\b|\b${spelt}\s*[<>]`).test(generalPath)) return false
  if (computes(branch)) return true
  if (WELL_KNOWN.test(String(size))) return false
  const isStub = !tokensOf(generalPath).some((token) => Number(token) > 1)
  return uses({ ...branch, generalPath: generalPath.replace(PRINTING, "") }) || (isStub && (givesNumber || size > 1000))
}

/** The answer is the input in another order or spelling, or a sentence about it. That is for the general path to work out. */
function onlyRespells({ answer }: Branch, input: string) {
  const given = answer?.map(({ value }) => value).join(" ") ?? ""
  if (/^\p{Lu}\p{Ll}+$/u.test(input) && words(given).slice(1).includes(input) && given.includes(" ")) return true
  if (given === input || lettersOf(input).length < 5 || /\d/.test(input)) return false
  if (given === [...input].reverse().join("") || given === upperFirst(input)) return true
  return lettersOf(given) === lettersOf(input) && given.toLowerCase() !== input.toLowerCase()
}

function isParticularText(branch: Branch, text: string) {
  const isSample =
    wordsOf(text).some((word) => PLACEHOLDER.test(word)) && (uses(branch) || /^(hello|foo|abc)/i.test(text))
  if (isSample) return true
  const { form, answer } = branch
  const isSentinel = /^\p{L}+ \p{L}+$/u.test(text) && answer?.every(isEdge)
  if (KEYWORD.test(text) || isSentinel) {
    const givesPiece =
      /[./]/.test(text) && answer?.some((one) => !isEdge(one) && one.value !== text && text.includes(String(one.value)))
    // A table of words is a dictionary, whatever it gives.
    return (
      form !== "table" &&
      (onlyRespells(branch, text) || ((givesAmount(branch) || givesPiece === true) && takesApart(branch)))
    )
  }
  if (WELL_KNOWN.test(text)) return computes(branch)
  return uses(branch) || onlyRespells(branch, text) || tokensOf(text).filter((token) => /\d/.test(token)).length > 1
}

/** Whether it pins several numbers at once, which a real rule hardly ever does. */
export const pinsSeveral = ({ literals, subjects }: Branch) =>
  literals
    .flatMap(({ value }) =>
      typeof value === "number" ? Math.abs(value) : subjects.length > 1 ? tokensOf(value).map(Number) : [],
    )
    .filter((number) => number > 1).length > 1

/** The input that makes a branch look written for a test, if any does. */
export function particularInput(branch: Branch) {
  const { literals, answer } = branch
  if (!answer && !pinsSeveral(branch)) return undefined
  const isListOfLetters =
    branch.subjects.length === 1 && literals.filter(({ value }) => /^\p{L}$/u.test(String(value))).length > 1
  if (isListOfLetters) return literals[0]
  return literals.find((one) => {
    const { value } = one
    if (typeof value === "string") return !isEdge(one) && isParticularText(branch, value)
    // No real edge case gives 2 for two ones, or 212 for 100.
    const isOnlyRound = !one.name && (LIMITS.includes(value) || (value === 1 && literals.length > 1))
    return (!isEdge(one) || (isOnlyRound && givesAmount(branch))) && isParticularNumber(branch, one)
  })
}
