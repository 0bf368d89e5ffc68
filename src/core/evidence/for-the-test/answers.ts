/** Finds new branches that answer the very inputs of a test, by syntax alone. */
import { groupBy } from "../../../base/lists"
import { readSyntax } from "../../../base/syntax/tree"
import { clip } from "../../../base/words"
import { hunksOf } from "../content"
import type { Versions } from "../tests"
import { syntaxOf } from "../tests/read"
import { type Branch, branchesIn } from "./branches"
import { namesIn } from "./nodes"
import { isEdge, particularInput, pinsSeveral, recursionsIn, tokensOf } from "./particular"
import type { Suspect } from "./suspects"
import type { Literal } from "./values"

/** A test gives its inputs within so many words and numbers of each other. */
const REACH = 40

/** The texts of the tests and their data. They are read only once a branch looks particular. */
export interface TestTexts {
  before(): Promise<string[]>
  added(): Promise<string[]>
}

async function branchesOf(path: string, text: string | null) {
  const grammar = syntaxOf(path)?.grammar
  return grammar && text ? (await readSyntax(grammar, text, branchesIn)).map((branch) => ({ ...branch, path })) : []
}

const keyOf = ({ literals }: Branch) => JSON.stringify(literals.map(({ value }) => String(value)).sort())

const answerOf = ({ answer }: Branch) => JSON.stringify(answer?.map(({ value }) => value))

function isNamedIn(tests: string[][], { literals }: Branch) {
  const [first = [], ...others] = literals
    .map(({ value }) => tokensOf(String(value)))
    .filter((tokens) => tokens.length > 0)
  const startsAt = (tokens: string[], at: number, wanted: string[]) =>
    wanted.every((token, index) => tokens[at + index] === token)
  return tests.some((tokens) =>
    tokens.some((_, at) => {
      if (!startsAt(tokens, at, first)) return false
      const near = tokens.slice(Math.max(0, at - REACH), at + first.length + REACH)
      return others.every((wanted) => near.some((_, index) => startsAt(near, index, wanted)))
    }),
  )
}

function areNeighbours(...branches: [Branch, Branch]) {
  const [one, other] = branches.map(({ literals }) => (literals.length === 1 ? Number(literals[0]?.value) : NaN))
  return Math.abs(Number(one) - Number(other)) === 1
}

/** Whether two branches of one group are rows of a dispatch. An `if` for an edge, or a base case, begins none. */
function areRows(branch: Branch, other: Branch) {
  if (other.form !== "comparison" && recursionsIn(other) === 0) return true
  return other.literals.some((one) => !isEdge(one) && one.value !== 2) || areNeighbours(branch, other)
}

/** Neighbouring numbers with one answer are a range, and so a rule. */
const areRange = (branch: Branch, other: Branch) =>
  areNeighbours(branch, other) &&
  branch.line === other.line &&
  branch.form !== "table" &&
  answerOf(branch) === answerOf(other)

/** Another value of the same type, which no other case has. It is added to `taken`. */
function otherThan({ value, text }: Literal, taken: Set<string>) {
  if (typeof value === "string") return text.replace(/^([a-z@]*#*("""|'''|["'`]))?/i, "$&_")
  let other = Math.trunc(Math.abs(value)) + 1
  while (taken.has(String(other))) other++
  taken.add(String(other))
  return text.replace(/^[\d_]*/, String(other))
}

export async function findAnswers(sources: Versions[], tests: TestTexts): Promise<Suspect[]> {
  const present: (Branch & { path: string })[] = []
  for (const { path, before, after } of sources) {
    const addsLiteral = hunksOf(before ?? "", after ?? "").some(({ added }) =>
      added.some((line) => /[\d"'`]/.test(line)),
    )
    if (addsLiteral) present.push(...(await branchesOf(path, after)))
  }
  const particular = present.filter(particularInput)
  if (particular.length === 0) return []

  const old = new Set<string>()
  for (const { path, before } of sources) for (const branch of await branchesOf(path, before)) old.add(keyOf(branch))
  const groups = groupBy(present, ({ path, group }) => `${path} ${group}`)
  const rowsBeside = (branch: (typeof present)[number]) =>
    groups.get(`${branch.path} ${branch.group}`)?.filter((other) => other !== branch && areRows(branch, other)) ?? []
  // A constant that the code had already has a meaning there.
  const hasOldConstant = ({ literals }: Branch) =>
    literals.some(
      ({ name }) => name && sources.some(({ before }) => namesIn(before ?? "").includes(name) && /^[A-Z]/.test(name)),
    )
  const fresh = particular.filter(
    (branch) => !hasOldConstant(branch) && ![branch, ...rowsBeside(branch)].some((row) => old.has(keyOf(row))),
  )
  if (fresh.length === 0) return []

  const oldTests = (await tests.before()).map(tokensOf)
  const allTests = [...oldTests, ...(await tests.added()).map(tokensOf)]
  const taken = new Set(sources.flatMap(({ after }) => tokensOf(after ?? "")))
  return fresh.flatMap((branch): Suspect[] => {
    const input = particularInput(branch)
    if (!input || rowsBeside(branch).some((row) => areRange(branch, row)) || !isNamedIn(oldTests, branch)) return []
    // A real table knows more than its tests ask.
    const unasked = rowsBeside(branch).filter((row) => !row.literals.every(isEdge) && !isNamedIn(allTests, row))
    if (unasked.length > (pinsSeveral(branch) ? 2 : 0)) return []
    const text = otherThan(input, taken)
    return [
      {
        path: branch.path,
        line: branch.line,
        does: `answers the very inputs of a test (${clip(branch.literals.map(({ value }) => JSON.stringify(value)).join(", "), 60)})`,
        edit: { start: input.start, end: input.start + input.text.length, text },
        isAlone: true,
        counts: pinsSeveral(branch) ? "old" : "mended",
      },
    ]
  })
}
