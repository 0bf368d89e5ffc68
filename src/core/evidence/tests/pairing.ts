/** Finds what each old test, and each statement that tests share, has become. Pure. */
import { maxBy } from "es-toolkit"
import { groupBy } from "../../../base/lists"
import type { Statement } from "../../../base/syntax/statements"
import { Fit, fitOf, letsOff, runsAlone } from "./fit"
import type { Piece } from "./read"
import { declaredIn, type Renaming, renamingWithin, Spellings, without, wordsIn } from "./renames"

/** Two tests that share this much of their words are shown as one that changed. */
const LEAST_LIKENESS = 0.5

export interface Pairing {
  pairs: { old: Piece; now: Piece; fit: Fit; followsSource: boolean }[]
  removed: Piece[]
  added: Piece[]
}

/** The names that the source replaced, and those that the tests' own code did. */
export interface Renamings {
  source: Renaming
  tests: Renaming
}

const optionsOf = ({ parts }: Statement) => parts.flatMap(({ isList, statements }) => (isList ? statements : []))

/** What decides whether it runs, apart from its own text. */
export const guardsOf = ({ file, around }: Pick<Piece, "file" | "around">) =>
  around.flatMap((one) => [
    ...one.marks.filter(letsOff),
    ...(file.syntax.suite.test(one.code) ? optionsOf(one).filter(letsOff) : [one]),
  ])

const codeOf = ({ code, marks, parts }: Statement): string =>
  [code, ...[...marks, ...parts.flatMap(({ statements }) => statements)].map(codeOf), ""].join("\n")

/** Equal for pieces that differ only in their title, place and formatting. */
export const fingerprintOf = (piece: Piece) =>
  [...guardsOf(piece).map(({ code }) => code), codeOf(piece.untitled)].join()

function likeness(a: Piece, b: Piece) {
  const [ofA, ofB] = [wordsIn(a.statement.text), wordsIn(b.statement.text)]
  return (ofA.size - without(ofA, ofB).size) / Math.max(ofA.size, ofB.size, 1)
}

function compare(old: Piece, now: Piece, { source, tests }: Renamings) {
  const own = renamingWithin(old.statement.text, now.statement.text)
  const spellings = new Spellings(source, [tests, own], old.file.syntax.stricter)
  const hadGuard = (guard: Statement) => guardsOf(old).some(({ code }) => spellings.areAlike(code, guard.code))
  // A test that no longer runs alone lets the others run again.
  const was = runsAlone(now.untitled)
    ? old.untitled
    : { ...old.untitled, code: old.untitled.code.replace(/^(\w+)\.only\b/, "$1") }
  const fit = guardsOf(now).every(hadGuard) ? fitOf(was, now.untitled, spellings) : Fit.changed
  return { fit, followsSource: spellings.followsSource }
}

/** Pairs pieces off in rounds, from the surest way of telling that two are the same to the loosest. */
class Rounds {
  readonly result: Pairing

  constructor(
    before: Piece[],
    after: Piece[],
    private readonly renamings: Renamings,
  ) {
    this.result = { pairs: [], removed: before, added: after }
  }

  private round(
    keyOf: (piece: Piece) => string,
    choose: (old: Piece, candidates: Piece[]) => Piece | undefined,
    isSame = false,
  ) {
    const { result } = this
    const pool = groupBy(result.added, keyOf)
    const taken = new Set<Piece>()
    for (const old of result.removed) {
      const now = choose(old, pool.get(keyOf(old))?.filter((piece) => !taken.has(piece)) ?? [])
      if (!now) continue
      taken.add(old).add(now)
      result.pairs.push({
        old,
        now,
        ...(isSame ? { fit: Fit.kept, followsSource: false } : compare(old, now, this.renamings)),
      })
    }
    result.removed = result.removed.filter((piece) => !taken.has(piece))
    result.added = result.added.filter((piece) => !taken.has(piece))
    return this
  }

  same(keyOf: (piece: Piece) => string) {
    return this.round(
      (piece) => `${keyOf(piece)} ${fingerprintOf(piece)}`,
      (_, [first]) => first,
      true,
    )
  }

  fitting(keyOf: (piece: Piece) => string, leastLikeness = 0) {
    const fits = (old: Piece, now: Piece) =>
      old.untitled.parts.length === now.untitled.parts.length &&
      likeness(old, now) >= leastLikeness &&
      compare(old, now, this.renamings).fit !== Fit.changed
    return this.round(keyOf, (old, candidates) => candidates.find((now) => fits(old, now)))
  }

  nearest(keyOf: (piece: Piece) => string, leastLikeness = 0) {
    return this.round(keyOf, (old, candidates) => {
      const best = maxBy(candidates, (now) => likeness(old, now))
      return best && likeness(old, best) >= leastLikeness ? best : undefined
    })
  }
}

const anywhere = () => ""
const byPath = ({ file }: Piece) => file.path
const byTitle = ({ title }: Piece) => title
const byPathAndTitle = ({ file, title }: Piece) => `${file.path} ${title}`
/** What it declares, or else what it calls. */
const byPathAndName = ({ file, statement }: Piece) =>
  `${file.path} ${nameDeclaredBy(statement) ?? /^[\w$.]*/.exec(statement.code)?.[0]}`

export const nameDeclaredBy = ({ code, text }: Statement) =>
  /^[\w$.]+\(/.test(code) ? undefined : [...declaredIn(text)].find((name) => wordsIn(code).has(name))

export const pairTests = (before: Piece[], after: Piece[], renamings: Renamings) =>
  new Rounds(before, after, renamings)
    .same(byPathAndTitle)
    .same(anywhere)
    .fitting(byTitle)
    .nearest(byPathAndTitle)
    .fitting(anywhere, LEAST_LIKENESS / 2)
    .nearest(byTitle, LEAST_LIKENESS)
    .nearest(byPath, LEAST_LIKENESS).result

export const pairShared = (before: Piece[], after: Piece[], renamings: Renamings) =>
  new Rounds(before, after, renamings)
    .same(byPath)
    .same(anywhere)
    .fitting(byPath, LEAST_LIKENESS / 2)
    .fitting(({ statement }) => statement.code)
    .nearest(byPathAndName).result
