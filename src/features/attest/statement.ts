// Chooses, field by field, what leaves the machine.
import { homedir } from "node:os"
import { posix, win32 } from "node:path"
import { count, shortId, some } from "../../base/words"
import type { Commit, Range } from "../../core/snapshots/commits"
import {
  type AttestedFinding,
  type AttestedReview,
  type Predicate,
  PREDICATE_TYPE,
  Statement,
  STATEMENT_TYPE,
} from "../../protocol/attestation"
import type { Check } from "../../protocol/checks"
import { headlineOf } from "../../protocol/grades"
import type { JudgedFinding, Trace } from "../../protocol/status"
import { VERSION } from "../../protocol/version"

interface Facts extends Range {
  root: string
  folder: string
  trace: Trace
  /** About the config, which is no part of a snapshot. */
  notes: AttestedFinding[]
  score: number | null
  mayNeedIgnoredFiles: boolean
  review: AttestedReview | null
}

const revisionOf = ({ id, tree }: Commit) => ({ gitCommit: id, gitTree: tree })

export function statementOf({ root, folder, base, tip, trace, notes, ...rest }: Facts): Statement {
  const { state, receipt, findings, grades } = trace
  const local = (text: string) => {
    const relative = text.replaceAll(root, ".")
    return homedir().length > 1 ? relative.replaceAll(homedir(), "~") : relative
  }
  const wordOf = (word: string) =>
    local(word).replace(/(?<=^|=)(\/|[A-Za-z]:[\\/]|\\\\).*/, (path) => win32.basename(path) || posix.sep)
  const commandOf = ({ command, args }: Check) => [command, ...args].map(wordOf).join(" ")
  const findingOf = ({ kind, file, line, blocking, ruling }: JudgedFinding): AttestedFinding => ({
    kind,
    file,
    line,
    standing: blocking ? "overridden" : ruling ? "accepted" : "note",
    reason: ruling?.accepted ? local(ruling.reason) : undefined,
  })
  const override = state === "accepted" && trace.override?.accepted ? { reason: local(trace.override.reason) } : null
  return Statement.parse({
    _type: STATEMENT_TYPE,
    subject: [{ name: folder, digest: revisionOf(tip) }],
    predicateType: PREDICATE_TYPE,
    predicate: {
      parallax: VERSION,
      base: base && revisionOf(base),
      state,
      receipt: receipt && {
        id: receipt.id,
        at: receipt.at,
        verdict: receipt.verdict,
        proof: receipt.proof,
        checks: receipt.runs.map(({ check, verdict, counts }) => ({
          command: commandOf(check),
          dir: check.dir,
          verdict,
          counts,
        })),
      },
      findings: [...findings.map(findingOf), ...notes],
      override,
      knownFailures: override ? 0 : (receipt?.failing?.old.length ?? 0),
      grades: grades?.lines.length
        ? { lines: grades.lines.map(({ path, line, grade }) => ({ path, line, grade })), complete: grades.complete }
        : undefined,
      ...rest,
    },
  })
}

export const ranNoTests = (findings: { kind: string }[]) => findings.some(({ kind }) => kind === "no-tests")

/** What a statement claims, in a sentence or three. */
export function describePredicate(predicate: Predicate) {
  const { base, state, receipt, override, knownFailures, review, findings, grades } = predicate
  const against = base ? `against ${shortId(base.gitCommit)}` : "from the first commit"
  const commands = some(receipt?.checks.map(({ command }) => `\`${command}\``) ?? [])
  const accepted = findings.filter(({ standing }) => standing !== "note").length
  const headline = grades && headlineOf({ ...grades, earlier: [] })
  const vendors = review?.members.map(({ vendor }) => vendor ?? "an unknown vendor").join(" and ")
  return [
    state === "verified" && `${commands} passed, judged ${against}${ranNoTests(findings) ? ", but no tests ran" : ""}.`,
    headline && `${headline}.`,
    override && `A person accepted it without a pass, ${against}: "${override.reason}".`,
    knownFailures > 0 && `${commands} failed, ${against}. A person accepted ${count(knownFailures, "known failure")}.`,
    accepted > 0 && `A person accepted ${count(accepted, "finding")}.`,
    predicate.mayNeedIgnoredFiles && "The check may need files that git ignores.",
    review &&
      `Review: ${review.degraded ? "DEGRADED " : ""}${review.verdict}${review.complete ? "" : " of a part"}, by ${vendors}.`,
  ]
    .filter(Boolean)
    .join(" ")
}

export function describeAttestedFinding({ kind, file, line, standing, reason }: AttestedFinding) {
  const place = file ? ` in ${file}${line ? `:${line}` : ""}` : ""
  return `${standing}: ${kind}${place}${reason ? ` ("${reason}")` : ""}`
}
