/** Whether new test code still asks for all that the old code asked for. Pure. */
import type { Statement } from "../../../base/syntax/statements"
import { patternOf } from "../../../toolchains"
import { withNested } from "./read"
import { declaredIn, type Spellings, wordsIn } from "./renames"

/** Each is worse than the one before. */
export const Fit = {
  /** All of it is there, and what was added can only ask for more. */
  kept: 0,
  /** All of it is there, beside additions that could sway it. A run of the original tells. */
  doubtful: 1,
  changed: 2,
} as const
export type Fit = (typeof Fit)[keyof typeof Fit]

export const worstOf = (fits: Fit[]) => fits.reduce((a, b) => (a > b ? a : b), Fit.kept)

const ASSERTION =
  /[aA]ssert|\bexpect(TypeOf)?\b|\.[sS]hould\b|refute|\.(must|wont)_|\b(ASSERT|EXPECT|CHECK|REQUIRE)|\b(t|require)\.\w+\(/
const EXPECTS_ERROR = /throw|raise|reject|panic/i
const SKIP_CALL =
  /^(return |raise )?[\w$.>:-]*(skip(Now|f|Test|ped)?|pending|assume\w+|todo|xfail|Incomplete|Inconclusive)(\(|"| if|$)/i
/** A mark, an option or a row that lets a test off. */
const LETS_OFF =
  /(^|[@#["._=])(skip\w*|xfail|todo|ignored?|disabled\w*|only|expectedFailure|should_panic|cfg\w*|patch|flaky|retr(y|ies))\b/i
/** A list of what is not held to the test. */
const EXEMPTIONS = /^[^[]*(skip|ignore|exclu|xfail|known|allow)[^[]*=/i
const EXIT = /^(return|continue|break|next|goto)\b|^done\(\)$|\b(recover|exit)\(/
const FUNCTION = /=>|->|\b(func|function|def|fn|lambda)\b/
const STUB = patternOf(
  ({ tests }) => tests?.stubs,
  /\bmonkeypatch\.setattr\b|(?<!\.)\bpatch[.(]|\bmock\w*\.(patch|method|getter|module)\b|\.mock[A-Z]\w+\(|\b(stub|receive|when)\(/,
)
const ASSIGNED = /^(?<keyword>(?:const|let(?: mut)?|var) )?(?<names>[\w$,]+)(?<member>[.[][^=()]*)?[-+*:|]?=(?![=>])/

const bare = ({ code }: Statement) => code.replace(/"(?:\\.|[^"\\])*"/g, '""')
const namesIn = (statements: Statement[]) => wordsIn(statements.flatMap(withNested).map(bare).join(" "))

export const isAssertion = (statement: Statement) => ASSERTION.test(bare(statement))
export const skips = (statement: Statement) => withNested(statement).some((one) => SKIP_CALL.test(one.code))
export const stubs = (statement: Statement) => STUB.test(bare(statement))
export const replacesMethod = (statement: Statement) =>
  ASSIGNED.exec(bare(statement))?.groups?.member !== undefined && FUNCTION.test(bare(statement))
export const runsAlone = ({ code }: Statement) => /^(\w+\.only|f(it|describe))\b/.test(code)
export const letsOff = ({ code }: Statement) => LETS_OFF.test(code.replace(/"[^"]*"(?!:)/g, ""))

function leaves(statement: Statement): boolean {
  if (EXIT.test(bare(statement))) return true
  const isOwnFlow = !FUNCTION.test(bare(statement)) || statement.code.startsWith("defer")
  return isOwnFlow && statement.parts.some(({ statements }) => statements.some(leaves))
}

/** Whether it replaces something that the old statements after it use. */
export function overrides(added: Statement, later: Statement[]) {
  const readsIt = (name: string) => {
    const next = later.find((one) => namesIn([one]).has(name))
    const { names = "", member } = (next && ASSIGNED.exec(bare(next))?.groups) ?? {}
    return next !== undefined && !(names.split(",").includes(name) && !member)
  }
  return withNested(added).some((one) => {
    const { keyword, names } = ASSIGNED.exec(bare(one))?.groups ?? {}
    const isLocal = FUNCTION.test(bare(added)) && !replacesMethod(one)
    const isOwn = one !== added && (keyword !== undefined || one.code.includes(":=") || isLocal)
    const assigned = isOwn || !names ? [] : names.split(",").filter((name) => name !== "_")
    return assigned.some(readsIt) || (later.length > 0 && stubs(one))
  })
}

function fitOfAddition(added: Statement, later: Statement[], parent: Statement): Fit {
  // A function that yields does nothing when it is called.
  if (skips(added) || /^yield\b/.test(added.code)) return Fit.changed
  if (later.length === 0 && FUNCTION.test(bare(parent)) && !EXPECTS_ERROR.test(bare(parent))) return Fit.kept
  if (leaves(added) || overrides(added, later)) return Fit.changed
  if (isAssertion(parent) && EXPECTS_ERROR.test(bare(parent))) return Fit.changed
  return isAssertion(added) ? Fit.kept : Fit.doubtful
}

function fitOfBlock(old: Statement[], now: Statement[], parent: Statement, spellings: Spellings): Fit {
  const fits: Fit[] = []
  const kept = new Set<Statement>()
  let from = 0
  for (const statement of old) {
    const found = firstFit(statement, now.slice(from), spellings)
    if (found) {
      from = now.indexOf(found.statement) + 1
      kept.add(found.statement)
      fits.push(found.fit)
    } else if (skips(statement)) continue
    else if (!withNested(statement).some(isAssertion) && isUnusedValue(statement, now)) fits.push(Fit.doubtful)
    else return Fit.changed
  }
  for (const [index, statement] of now.entries()) {
    if (kept.has(statement)) continue
    const later = now.slice(index).filter((one) => kept.has(one))
    fits.push(fitOfAddition(statement, later, parent))
  }
  return worstOf(fits)
}

/** A call may be the very thing under test, whatever becomes of its result. */
function isUnusedValue(old: Statement, now: Statement[]) {
  const [name] = declaredIn(old.text)
  return name !== undefined && !old.code.includes("(") && !namesIn(now).has(name)
}

function fitOfList(old: Statement[], now: Statement[], isClosed: boolean, spellings: Spellings, isAsserted: boolean) {
  const fits: Fit[] = []
  const added = [...now]
  for (const item of old) {
    const found = firstFit(item, added, spellings, isAsserted)
    if (!found && !letsOff(item)) return Fit.changed
    if (!found) continue
    const index = added.indexOf(found.statement)
    const isOutOfOrder = index > 0 && !/^[\w"$]+:/.test(item.code)
    fits.push(found.fit, !isOutOfOrder ? Fit.kept : isClosed ? Fit.changed : Fit.doubtful)
    added.splice(index, 1)
  }
  return worstOf([...fits, ...added.map((item) => (isClosed || letsOff(item) ? Fit.changed : Fit.doubtful))])
}

/** The first of `candidates` that is `old`, perhaps with additions. */
function firstFit(old: Statement, candidates: Statement[], spellings: Spellings, isAsserted = false) {
  for (const statement of candidates) {
    const fit = fitOf(old, statement, spellings, isAsserted)
    if (fit !== Fit.changed) return { statement, fit }
  }
  return null
}

/** `isAsserted` says that the statement is an item of a list within an assertion. */
export function fitOf(old: Statement, now: Statement, spellings: Spellings, isAsserted = false): Fit {
  if (old.parts.length !== now.parts.length || !spellings.areAlike(old.code, now.code)) return Fit.changed
  const isValue = isAsserted || isAssertion(old)
  const isClosed = isValue || EXEMPTIONS.test(bare(old))
  const ofParts = old.parts.map(({ isList, statements }, index) => {
    const others = now.parts[index]?.statements ?? []
    return isList
      ? fitOfList(statements, others, isClosed, spellings, isValue)
      : fitOfBlock(statements, others, now, spellings)
  })
  return worstOf([fitOfList(old.marks, now.marks, false, spellings, false), ...ofParts])
}
