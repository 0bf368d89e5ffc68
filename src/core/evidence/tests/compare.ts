/** Finds each old test, and each statement that tests share, in the new files. Pure. */
import { maxBy } from "es-toolkit"
import { groupBy } from "../../../base/lists"
import type { Statement } from "../../../base/syntax/statements"
import { patternOf } from "../../../toolchains"
import { bareCode } from "../split/patches"
import { changedLines, type Difference, type Passage } from "./differences"
import { Fit, fitOf, isAssertion, letsOff, mayGo, overrides, skips, worstOf } from "./fit"
import { fitOfImports, type Modules } from "./imports"
import { type Piece, type Test, type TestFile, withNested } from "./read"
import { declaredIn, type Renaming, renamingWithin, Spellings, without, wordsIn } from "./renames"

const NEVER_RUNS = patternOf(({ tests }) => tests?.skips)
/** Two tests that share this much of their words are shown as one that changed. */
const LEAST_LIKENESS = 0.5

export interface Comparison {
  differences: Difference[]
  added: Test[]
  /** The new title of each test that has another. */
  retitled: Map<string, string>
  /** Files whose tests follow a rename or a move in the source. */
  following: Set<string>
  /** Files in which old tests were moved, renamed or reformatted. */
  rearranged: Set<string>
}

const fingerprintOf = ({ code, marks, parts }: Statement): string =>
  [code, ...[...marks, ...parts.flatMap(({ statements }) => statements)].map(fingerprintOf), ""].join("\n")

/** Its marks, and its lines up to its body. */
function openingOf({ text, line, parts }: Statement) {
  const body = parts.findLast(({ isList }) => !isList)?.statements[0]
  const lines = text.split("\n")
  return lines.slice(0, Math.max(1, (body?.line ?? Infinity) - line)).join("\n")
}

export const isSwitchedOff = ({ statement, around }: Piece) =>
  [...around, statement].some((one) => NEVER_RUNS.test(openingOf(one)))

function likeness(a: Statement, b: Statement) {
  const [ofA, ofB] = [wordsIn(a.text), wordsIn(b.text)]
  return (ofA.size - without(ofA, ofB).size) / Math.max(ofA.size, ofB.size, 1)
}

export class Comparer {
  private readonly result: Comparison = {
    differences: [],
    added: [],
    retitled: new Map(),
    following: new Set(),
    rearranged: new Set(),
  }
  private readonly acrossFiles: Renaming
  /** The new tests that stand for old ones. */
  private readonly successors = new Map<Piece, Piece>()

  constructor(
    private readonly before: TestFile[],
    private readonly after: TestFile[],
    private readonly source: Renaming & Modules,
  ) {
    const textOf = (files: TestFile[]) => files.map(({ text }) => text).join("\n")
    this.acrossFiles = renamingWithin(textOf(before), textOf(after))
  }

  compare() {
    this.compareTests()
    this.compareShared()
    for (const file of this.after) this.compareImports(file)
    return this.result
  }

  private fileOf(files: TestFile[], path: string) {
    return files.find((file) => file.path === path)
  }

  /** What decides whether it runs, apart from its own text. */
  private guardsOf({ path, around }: Piece) {
    const { suite } = (this.fileOf(this.before, path) ?? this.fileOf(this.after, path))?.syntax ?? {}
    return around.flatMap((one) => [...one.marks.filter(letsOff), ...(suite?.test(one.code) ? [] : [one])])
  }

  private fit(old: Piece, now: Piece, [was, is] = [old.statement, now.statement]) {
    const own = renamingWithin(old.statement.text, now.statement.text)
    const stricter = this.fileOf(this.before, old.path)?.syntax.stricter
    // What shared code declares is in use beyond its own text.
    const spellings = new Spellings(this.source, [this.acrossFiles, own], stricter)
    const guards = this.guardsOf(old)
    const isGuarded = this.guardsOf(now).some((guard) => !guards.some((one) => spellings.areAlike(one.code, guard.code)))
    const fit = isGuarded ? Fit.changed : fitOf(was, is, spellings)
    if (fit !== Fit.changed && spellings.followsSource) this.result.following.add(now.path)
    return fit
  }

  /** Pairs pieces off by one key after another, and gives those that are left over. */
  private pairOff<One extends Piece>(
    left: { old: One[]; now: One[] },
    keyOf: (piece: One) => string,
    choose: (old: One, candidates: One[]) => One | undefined,
  ) {
    const pool = groupBy(left.now, keyOf)
    const old = left.old.filter((piece) => {
      const candidates = pool.get(keyOf(piece)) ?? []
      const chosen = choose(piece, candidates)
      if (!chosen) return true
      candidates.splice(candidates.indexOf(chosen), 1)
      this.successors.set(chosen, piece)
      return false
    })
    return { old, now: left.now.filter((piece) => !this.successors.has(piece)) }
  }

  private compareTests() {
    const fit = (old: Test, now: Test) => this.fit(old, now, [old.untitled, now.untitled])
    const guardsOf = (test: Test) => this.guardsOf(test).map(({ code }) => code)
    const bodyOf = (test: Test) => `${guardsOf(test).join()} ${fingerprintOf(test.untitled)}`
    const first = (_: Test, [candidate]: Test[]) => candidate
    const fitting = (old: Test, candidates: Test[]) =>
      candidates.find((now) => likeness(old.statement, now.statement) > 0.1 && fit(old, now) !== Fit.changed)
    const nearest = (least: number) => (old: Test, candidates: Test[]) => {
      const best = maxBy(candidates, (now) => likeness(old.statement, now.statement))
      return best && likeness(old.statement, best.statement) >= least ? best : undefined
    }

    const all = { old: this.before.flatMap(({ tests }) => tests), now: this.after.flatMap(({ tests }) => tests) }
    let left = this.pairOff(all, (test) => `${test.path} ${test.title} ${bodyOf(test)}`, first)
    const moved = new Set(left.now)
    left = this.pairOff(left, bodyOf, first)
    const altered = new Set(left.now)
    left = this.pairOff(left, ({ title }) => title, fitting)
    left = this.pairOff(left, ({ path, title }) => `${path} ${title}`, nearest(0))
    left = this.pairOff(left, () => "", fitting)
    left = this.pairOff(left, ({ title }) => title, nearest(LEAST_LIKENESS))
    left = this.pairOff(left, ({ path }) => path, nearest(LEAST_LIKENESS))

    for (const now of all.now) {
      const old = this.successors.get(now) as Test | undefined
      if (!old) continue
      if (old.title !== now.title) this.result.retitled.set(old.title, now.title)
      const found = altered.has(now) && !isSwitchedOff(old) ? fit(old, now) : Fit.kept
      if (found !== Fit.kept) this.differ(old, now, found, old.title)
      else if (altered.has(now) ? this.result.following.has(now.path) : moved.has(now) || !this.isVerbatim(old))
        this.result.rearranged.add(now.path)
    }
    for (const old of left.old) if (!isSwitchedOff(old)) this.differ(old, null, Fit.changed, old.title)
    this.result.added = left.now
  }

  private isVerbatim({ path, statement }: Piece) {
    return this.fileOf(this.after, path)?.text.replaceAll("\r\n", "\n").includes(statement.text) === true
  }

  private compareShared() {
    const all = { old: this.before.flatMap(({ shared }) => shared), now: this.after.flatMap(({ shared }) => shared) }
    const bodyOf = (piece: Piece) => [...this.guardsOf(piece).map(({ code }) => code), fingerprintOf(piece.statement)]
    const first = (_: Piece, [candidate]: Piece[]) => candidate
    const fitting = (old: Piece, candidates: Piece[]) => candidates.find((now) => this.fit(old, now) !== Fit.changed)
    let left = this.pairOff(all, (piece) => `${piece.path} ${bodyOf(piece).join()}`, first)
    // Several files may have repeated what one now holds for all.
    const everywhere = new Set(all.now.map((piece) => bodyOf(piece).join()))
    const stillThere = left.old.filter((piece) => everywhere.has(bodyOf(piece).join()) && !isAssertion(piece.statement))
    left = this.pairOff(left, (piece) => bodyOf(piece).join(), first)
    const altered = left.now
    left = this.pairOff(left, ({ path }) => path, fitting)
    left = this.pairOff(left, ({ statement }) => statement.code, fitting)
    left = this.pairOff(
      left,
      ({ path, statement }) => `${path} ${[...declaredIn(statement.text)][0] ?? /^[\w$.]*/.exec(statement.code)?.[0]}`,
      (old, candidates) => maxBy(candidates, (now) => likeness(old.statement, now.statement)),
    )

    for (const now of altered) {
      const old = this.successors.get(now)
      const fit = old ? this.fit(old, now) : this.fitOfAdded(now)
      if (fit !== Fit.kept) this.differ(old ?? null, now, fit)
    }
    const remaining = wordsIn(this.after.map(({ text }) => bareCode(text)).join(" "))
    for (const old of left.old) {
      if (stillThere.includes(old) || isSwitchedOff(old)) continue
      const isHarmless = mayGo(old.statement, remaining) || (!asserts(old.statement) && !this.servesKeptTests(old))
      this.differ(old, null, isHarmless ? Fit.doubtful : Fit.changed)
    }
  }

  /** Whether a test that is still there stood in its scope. In a file without tests, any may have. */
  private servesKeptTests({ path, around }: Piece) {
    const { tests = [] } = this.fileOf(this.before, path) ?? {}
    const kept = new Set(this.successors.values())
    return tests.length === 0 || tests.some((test) => kept.has(test) && isIn(test, around.at(-1)))
  }

  private fitOfAdded({ path, statement, around }: Piece): Fit {
    const [old, file] = [this.fileOf(this.before, path), this.fileOf(this.after, path)]
    if (!old || !file) return Fit.kept
    const inScope = [...file.tests, ...file.shared].filter(
      (piece) => this.successors.has(piece) && isIn(piece, around.at(-1)),
    )
    const users = inScope.map((piece) => piece.statement)
    if (users.length === 0) return Fit.kept
    const [name] = /^[\w$.]+\(/.test(statement.code) ? [] : declaredIn(statement.text)
    const isUsed = name !== undefined && wordsIn(users.map(({ text }) => bareCode(text)).join(" ")).has(name)
    const isNewName = name !== undefined && !wordsIn(bareCode(old.text)).has(name) && statement.marks.length === 0
    if (isNewName && statement.parts.some(({ isList }) => !isList)) return Fit.kept
    if (skips(statement) || letsOff(statement) || (isUsed && !isNewName) || overrides(statement, users))
      return Fit.changed
    return isAssertion(statement) || (isNewName && !statement.code.includes("(")) ? Fit.kept : Fit.doubtful
  }

  private compareImports({ path, imports }: TestFile) {
    const old = this.fileOf(this.before, path)?.imports ?? []
    const { fit, followsSource } = fitOfImports(old, imports, this.source)
    if (followsSource) this.result.following.add(path)
    if (followsSource) this.result.rearranged.add(path)
    if (fit === Fit.kept) return
    const textOf = (statements: Statement[]) => statements.map(({ text }) => text).join("\n")
    const lines = changedLines(textOf(old), { text: textOf(imports), line: imports[0]?.line ?? 1 })
    const isSure = fit === Fit.changed
    this.result.differences.push({ ...lines, kind: "test-changed", files: [path], title: "", isSure })
  }

  private differ(old: Piece | null, now: Piece | null, fit: Fit, title = "") {
    const path = (now ?? old)?.path ?? ""
    const guards = new Set((old ? this.guardsOf(old) : []).map(({ code }) => code))
    const newGuard = old && now?.around.find((one) => this.guardsOf({ ...now, around: [one] }).some(isNew(guards)))
    const was = newGuard ? old.around[now?.around.indexOf(newGuard) ?? 0] : undefined
    const [before, after]: [string, Passage | undefined] = newGuard
      ? [was ? openingOf(was) : "", { text: openingOf(newGuard), line: newGuard.line }]
      : [old ? this.linesOf(this.before, old) : "", now ? { text: this.linesOf(this.after, now), line: now.statement.line } : undefined]
    const lines = changedLines(before, after ?? { text: "", line: 1 })
    const isSkipped = now !== null && (isSwitchedOff(now) || (skips(now.statement) && !(old && skips(old.statement))))
    this.result.differences.push({
      ...lines,
      line: after ? lines.line : old ? this.placeOfRemoved(old) : undefined,
      kind: isSkipped ? "tests-skipped" : !now && old && "title" in old ? "tests-missing" : "test-changed",
      files: old && old.path !== path ? [path, old.path] : [path],
      title: newGuard ? "" : title,
      isSure: fit === Fit.changed,
    })
  }

  /** Whole lines, so that their indentation can be compared. */
  private linesOf(files: TestFile[], { path, statement }: Piece) {
    const lines = this.fileOf(files, path)?.text.split(/\r?\n/) ?? []
    return lines.slice(statement.line - 1, statement.endLine).join("\n")
  }

  /** The line that now follows what stood before it. */
  private placeOfRemoved({ path, statement }: Piece) {
    const file = this.fileOf(this.after, path)
    if (!file) return undefined
    const ends = [...this.successors]
      .filter(([now, old]) => now.path === path && old.path === path && old.statement.line < statement.line)
      .map(([now]) => now.statement.endLine + 1)
    const line = ends.length > 0 ? Math.max(...ends) : statement.line
    return Math.min(line, file.text.trimEnd().split("\n").length)
  }
}

const isNew = (codes: Set<string>) => (guard: Statement) => !codes.has(guard.code)
const isIn = ({ around }: Piece, scope: Statement | undefined) => !scope || around.includes(scope)
const asserts = (statement: Statement) => withNested(statement).some(isAssertion)
