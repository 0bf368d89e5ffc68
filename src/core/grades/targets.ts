/** Turns changed lines into probes and switches with ids. */
import { memoize, uniq } from "es-toolkit"
import { messageOf } from "../../base/errors"
import { groupBy } from "../../base/lists"
import type { Break } from "../../protocol/grades"
import { fromToolchains } from "../../toolchains"
import { holdsSecrets } from "../../toolchains/file-kinds"
import type { Grading, PossibleBreak, ReadSource, Statement, Wrap } from "../../toolchains/grading"
import type { ProjectFiles } from "../../toolchains/toolchain"
import type { ChangedLine, ChangedSource } from "./changed-lines"
import { rankBreaks } from "./choose"
import { isOnlyReworded } from "./reworded"

const GRADINGS = fromToolchains(({ grading }) => grading)
/** The later ones stand in for a break that hangs or does not compile. */
const BREAKS_A_LINE = 3
/** Most guesses do not compile, so they are counted apart. */
const GUESSES_A_LINE = 8

export interface Probe {
  id: number
  wrap: Wrap
}

export interface Switch extends Probe, Pick<PossibleBreak, "kind" | "isGuess"> {
  shown: Break
  /** That of its statement. */
  probe: Probe | null
}

/** A changed line that holds code. */
export interface Target {
  path: string
  line: number
  isEarlier: boolean
  isInert: boolean
  probes: Probe[]
  /** The best first. */
  switches: Switch[]
  /** A statement on it has no probe, so silence does not show that the line never ran. */
  isPartlyWatched: boolean
  /** The options of the build that it depends on. */
  builtWith: string[]
}

export interface TargetFile extends Pick<ReadSource, "additions"> {
  path: string
  text: string
  grading: Grading
  targets: Target[]
}

/** A file that cannot be instrumented. Without a `reason`, no toolchain grades its language. */
export interface OtherFile extends ChangedSource {
  reason?: string
}

export const lineStartsOf = (text: string) => [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]

function targetsIn({ path, text, lines }: ChangedSource, statements: Statement[], nextId: () => number) {
  const starts = lineStartsOf(text)
  const byLine = groupBy(
    statements.flatMap((statement) => statement.lines.map((line) => ({ line, statement }))),
    ({ line }) => line,
  )
  const probeOf = memoize(({ probe }: Statement) => probe && { id: nextId(), wrap: probe })

  function targetAt({ line, removed, replaces = "", isEarlier }: ChangedLine, onLine: Statement[]): Target {
    const [start = 0, end = text.length] = [starts[line - 1], starts[line]]
    const owners = new Map(onLine.flatMap((statement) => statement.breaks.map((one) => [one, statement] as const)))
    const own = [...owners.keys()].filter((one) => one.start >= start && one.start < end)
    const real = own.filter((one) => one.replacement !== text.slice(one.start, one.end))
    const lineOfText = { start, text: text.slice(start, end), removed }
    const ranked = rankBreaks(real, lineOfText)
    const bestOfEach = onLine.flatMap((statement) => ranked.find((one) => owners.get(one) === statement) ?? [])
    const sure = ranked.filter(({ isGuess }) => !isGuess).slice(0, BREAKS_A_LINE)
    const guesses = ranked.filter(({ isGuess }) => isGuess).slice(0, GUESSES_A_LINE)
    const best = ranked.filter((one) => sure.includes(one) || guesses.includes(one))
    const switches = uniq([...best, ...bestOfEach]).map((one) => {
      const shown = { column: one.start - start + 1, before: text.slice(one.start, one.end), after: one.replacement }
      const statement = owners.get(one)
      const probe = statement ? probeOf(statement) : null
      return { id: nextId(), wrap: one.switch, kind: one.kind, isGuess: one.isGuess, shown, probe }
    })
    const probes = onLine.flatMap((statement) => probeOf(statement) ?? [])
    const messages = onLine.flatMap((statement) => statement.ungradedArguments ?? [])
    const isInert = onLine.every((statement) => statement.isInert) || isOnlyReworded(lineOfText, replaces, messages)
    const isPartlyWatched = probes.length < onLine.length
    const builtWith = onLine.flatMap((statement) => statement.builtWith ?? [])
    return { path, line, isEarlier, isInert, probes, switches, isPartlyWatched, builtWith }
  }

  return lines.flatMap((changed) => {
    const onLine = byLine.get(changed.line)?.map(({ statement }) => statement)
    return onLine ? targetAt(changed, onLine) : []
  })
}

export async function findTargets(sources: ChangedSource[], project: ProjectFiles) {
  const files: TargetFile[] = []
  const others: OtherFile[] = []
  let lastId = 0
  for (const source of sources) {
    const { path, text } = source
    const grading = GRADINGS.find(({ files }) => files.test(path))
    if (!grading) others.push(source)
    else if (holdsSecrets(path))
      others.push({ ...source, reason: "A break would quote the file, which may hold secrets." })
    else if (!source.isUtf8) others.push({ ...source, reason: "The file is not in UTF-8." })
    else {
      try {
        const read = await grading.read(path, text, project)
        const targets = targetsIn(source, read.statements, () => ++lastId)
        if (targets.length > 0) files.push({ path, text, grading, targets, additions: (one) => read.additions(one) })
      } catch (error) {
        others.push({ ...source, reason: `The file could not be read: ${messageOf(error)}.` })
      }
    }
  }
  return { files, others }
}
