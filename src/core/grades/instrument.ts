/** Writes probes and switches into a text, and takes out those that a compiler refuses. Pure. */
import { sortBy, uniq } from "es-toolkit"
import type { Failure } from "../../protocol/checks"
import type { Harness } from "../../toolchains/grading"
import { lineStartsOf, type Probe, type Target, type TargetFile } from "./targets"

export interface Instrumented {
  file: TargetFile
  text: string
  /** For each line of `text`, the line of the original. */
  origins: number[]
  /** By their number, the lines of `text` that hold nothing but a part of one wrap, with its id. */
  wrapLines: Map<number, number>
}

function insertionsOf(file: TargetFile, harness: Harness) {
  const probes = uniq(file.targets.flatMap((target) => target.probes))
  const switches = file.targets.flatMap((target) => target.switches)
  const all: Probe[] = [...probes, ...sortBy(switches, [({ wrap }) => Number(!wrap.isOuter)])]
  const outermostFirst = sortBy(all, [({ wrap }) => wrap.start, ({ wrap }) => -wrap.end])
  const wraps = outermostFirst.flatMap(({ id, wrap }, depth) => {
    const [before, after] = wrap.around(id)
    if (wrap.start === wrap.end) return [{ id, at: wrap.start, text: before + after, order: 0.5 }]
    return [
      { id, at: wrap.start, text: before, order: depth + 1 },
      { id, at: wrap.end, text: after, order: -depth - 1 },
    ]
  })
  return sortBy([...file.additions(harness).map((one) => ({ ...one, id: 0, order: 0 })), ...wraps], ["at", "order"])
}

export function instrument(file: TargetFile, harness: Harness): Instrumented {
  const parts: string[] = []
  const origins = [1]
  const wrapLines = new Map<number, number>()
  let [from, line] = [0, 1]
  for (const { id, at, text } of [...insertionsOf(file, harness), { id: 0, at: file.text.length, text: "" }]) {
    const original = file.text.slice(from, at)
    for (let left = lineStartsOf(original).length - 1; left > 0; left--) origins.push(++line)
    for (let left = lineStartsOf(text).length - 1; left > 0; left--) {
      origins.push(line)
      if (left > 1) wrapLines.set(origins.length, id)
    }
    parts.push(original, text)
    from = at
  }
  return { file, text: parts.join(""), origins, wrapLines }
}

/** Guesses go first, then the other switches, then the probes. False when the line has nothing left to give up. */
function giveUpOn(target: Target, file: TargetFile) {
  const { switches, probes } = target
  const guess = switches.find(({ isGuess }) => isGuess)
  if (switches.length > 0) {
    target.switches = guess ? switches.filter(({ isGuess }) => !isGuess) : []
    return true
  }
  for (const other of file.targets) {
    const left = other.probes.filter((probe) => !probes.includes(probe))
    other.isPartlyWatched ||= left.length < other.probes.length
    other.probes = left
    for (const one of other.switches) if (one.probe && probes.includes(one.probe)) one.probe = null
  }
  return probes.length > 0
}

function targetsAt({ text, targets }: TargetFile, line: number) {
  const [start = 0, end = text.length] = lineStartsOf(text).slice(line - 1)
  const withWraps = targets.filter(({ probes, switches }) => probes.length + switches.length > 0)
  const own = withWraps.filter((target) => target.line === line)
  if (own.length > 0) return own
  return withWraps.filter(({ switches }) => switches.some(({ wrap }) => wrap.start < end && wrap.end > start))
}

/** Takes out only the switches on whose own lines `errors` lie. False when there are none. */
export function dropRefusedSwitches(written: Instrumented[], errors: Failure[]) {
  let hasDropped = false
  for (const { file, wrapLines } of written) {
    const refused = new Set(errors.map((error) => error.file === file.path && wrapLines.get(error.line ?? 0)))
    for (const target of file.targets) {
      const left = target.switches.filter(({ id }) => !refused.has(id))
      hasDropped ||= left.length < target.switches.length
      target.switches = left
    }
  }
  return hasDropped
}

/** Takes out what `errors` point at, or else from their files, or else everywhere. False when nothing was left. */
export function retreat(written: Instrumented[], errors: Failure[]) {
  const blamed = written.flatMap(({ file, origins }) => {
    const lines = errors.flatMap((error) => (error.file === file.path ? (origins[(error.line ?? 0) - 1] ?? []) : []))
    return uniq(lines.flatMap((line) => targetsAt(file, line))).map((target) => ({ target, file }))
  })
  const everywhere = written.flatMap(({ file }) =>
    file.targets.filter(({ switches }) => switches.length > 0).map((target) => ({ target, file })),
  )
  const inNamedFiles = everywhere.filter(({ file }) => errors.some((error) => error.file === file.path))
  const guessing = inNamedFiles.filter(({ target }) => target.switches.some(({ isGuess }) => isGuess))
  const suspects = [blamed, guessing, inNamedFiles].find((some) => some.length > 0) ?? everywhere
  return suspects.map(({ target, file }) => giveUpOn(target, file)).includes(true)
}
