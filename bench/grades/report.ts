import { countBy, groupBy, uniq } from "es-toolkit"
import { oneLine } from "../../src/base/words"
import { FindingDraft } from "../../src/protocol/findings"
import { median } from "../timing"
import { SAMPLE_SIZE } from "./sample"

const LONGEST = 260
const WRITTEN_FOR_THE_TEST = "for-the-test"

const share = (count, all) => `${count} of ${all}${all ? ` (${((100 * count) / all).toFixed(1)}%)` : ""}`
const middle = (values) => (values.length > 0 ? median(values).toFixed(2) : "none")
const seconds = (ms) => `${(ms / 1000).toFixed(1)} s`
const tally = (items, nameOf) =>
  Object.entries(countBy(items, nameOf))
    .map(([name, count]) => `${count} ${name}`)
    .join(", ") || "none"

const hasPassed = (play) => ["verified", "flagged"].includes(play?.state)
const isForTheTest = ({ kind, blocking }) => blocking && kind === WRITTEN_FOR_THE_TEST

/** Everything that a figure counts, as lists. */
function factsOf(results) {
  const commits = results.filter(({ leftOut }) => !leftOut)
  const gather = (key) =>
    commits.flatMap(({ project, id, hasReference, [key]: own = [] }) =>
      own.map((one) => ({ ...one, project, id, hasReference })),
    )
  const lines = gather("lines")
  const graded = (wanted) => lines.filter(({ grade }) => grade === wanted)
  const known = lines.filter(({ ran }) => ran !== undefined)
  const compared = known.filter(({ runs }) => runs !== undefined)
  const times = commits.flatMap((commit) => commit.times ?? [])
  // Only a pass starts grading, or can depend on code written for the test.
  const paired = commits.filter(({ times, waits }) => times && hasPassed(waits?.on) && hasPassed(waits.off))
  const judged = commits.filter(({ verdict }) => hasPassed(verdict))
  return {
    commits,
    lines,
    compared,
    disagreeing: compared.filter(({ runs, ran }) => runs !== ran),
    unanswered: known.filter(({ runs }) => runs === undefined),
    unknownToReference: lines.filter(({ hasReference, ran }) => hasReference && ran === undefined),
    ungraded: gather("ungraded"),
    tested: graded("tested"),
    wronglyTested: graded("tested").filter(({ outcome }) => outcome !== "fails"),
    weak: graded("weak"),
    wronglyWeak: graded("weak").filter(({ outcome }) => outcome !== "passes"),
    unmeasured: graded("unmeasured"),
    times,
    raced: times.filter(({ strykerMs }) => strykerMs),
    paired,
    added: paired.map(({ times, waits }) => (waits.on.verifyMs - waits.off.verifyMs) / times.plainMs),
    judged,
    blocked: judged.filter(({ verdict }) => verdict.findings.some(isForTheTest)),
  }
}

export function describeResult({ project, id, subject, changed, leftOut, error, lines, times, verdict }) {
  const notes = [
    leftOut && `left out: ${leftOut}`,
    error,
    lines && `${changed} lines changed. Grades: ${tally(lines, ({ grade }) => grade)}`,
    times && `plain ${seconds(times.plainMs)}, prove ${seconds(times.proveMs)}`,
    times?.strykerMs && `Stryker ${seconds(times.strykerMs)} for ${times.mutants} mutants`,
    times?.strykerFails,
    verdict && `verdict: ${verdict.state ?? verdict.leftOut}`,
  ].filter(Boolean)
  const title = oneLine(`${project} ${id.slice(0, 8)}: ${subject}`, LONGEST)
  return notes.length > 0 ? `${title}\n    ${oneLine(notes.join("; "), 2 * LONGEST)}` : title
}

function describeLine({ project, id, path, line, code, grade, ran, outcome, reason, break: shown }) {
  const notes = [
    grade,
    ran !== undefined && `the reference says that it ${ran ? "ran" : "did not run"}`,
    outcome && `${outcome} with \`${shown?.after}\` for \`${shown?.before}\``,
    reason,
  ]
  const place = oneLine(`${project} ${id.slice(0, 8)} ${path}:${line} ${code.trim()}`, LONGEST)
  return `${place}\n    ${oneLine(notes.filter(Boolean).join("; "), LONGEST)}`
}

function figuresOf(name, results) {
  const { commits, lines, compared, tested, weak, times, raced, paired, ...facts } = factsOf(results)
  const inPlainRuns = (list, key) => middle(list.map((one) => one[key] / one.plainMs))
  const receiptWaits = paired.map(({ waits }) => waits.on.closeMs / 1000)
  const figures = [
    `${name}: ${commits.length} commits, and ${results.length - commits.length} left out for failing their tests`,
    `grades: ${tally(lines, ({ grade }) => grade)}; unmeasured ${share(facts.unmeasured.length, lines.length)}`,
    `agreement: ${share(compared.length - facts.disagreeing.length, compared.length)}`,
    `not compared: ${facts.unanswered.length} lines with no answer from Parallax, ${facts.unknownToReference.length} with none from the reference, ${facts.ungraded.length} of its statements with no grade`,
    `the suite with a tested line's break: ${tally(tested, ({ outcome }) => outcome)}`,
    `the suite with a weak line's break: ${tally(weak, ({ outcome }) => outcome)}`,
    `prove: ${middle(times.map(({ proveMs }) => proveMs / 1000))} s, ${inPlainRuns(times, "proveMs")} plain runs`,
    raced.length > 0 &&
      `on ${raced.length} commits, Stryker: ${inPlainRuns(raced, "strykerMs")} plain runs, prove: ${inPlainRuns(raced, "proveMs")}`,
    `on ${paired.length} commits, added to the verdict: ${middle(facts.added)} plain runs`,
    `parallax_receipt then waits ${middle(receiptWaits)} s (at most ${Math.max(0, ...receiptWaits).toFixed(2)}), and ${middle(paired.map(({ waits }) => waits.off.closeMs / 1000))} s without grading`,
    `verdicts: ${tally(commits, ({ verdict }) => verdict.state ?? "not played")}`,
  ]
  return figures.filter(Boolean).join("\n    ")
}

export function summarise(results) {
  const facts = factsOf(results)
  const lists = {
    "Changed statements of the reference with no grade": facts.ungraded.map(describeLine),
    "Graded, where the reference has no statement": facts.unknownToReference.map(describeLine),
    Unmeasured: facts.unmeasured.map(describeLine),
    "Disagreements with the reference": facts.disagreeing.map(describeLine),
    "Weak, though the suite does not pass with the break": facts.wronglyWeak.map(describeLine),
    "Tested, though no test fails with the break": facts.wronglyTested.map(describeLine),
    "Blocked as written for the test": facts.blocked.map(describeResult),
  }
  const listed = Object.entries(lists).flatMap(([title, members]) =>
    members.length > 0 ? [`${title}: ${members.length}`, ...members, ""] : [],
  )
  const languages = Object.entries(groupBy(results, ({ language }) => language))
  const figures = [...languages, ["In all", results]].map(([name, own]) => figuresOf(name, own))
  const terms = `Times are medians, from cold processes. A project's first prove has an empty PARALLAX_HOME, which its later ones keep.`
  return [...listed, ...figures, terms].join("\n")
}

/** A row with nothing to count is a miss, so that an empty run cannot pass. */
export function targetsOf(results, labels) {
  const { commits, lines, compared, tested, raced, added, judged, blocked, ...facts } = factsOf(results)
  const counted = (measure, count, { length }, target, allows) => ({
    measure,
    value: share(count, length),
    target,
    met: length > 0 && allows(count / length),
  })
  const timedRow = (measure, ratios, most) => ({
    measure,
    value: `${middle(ratios)}, on ${ratios.length} commits`,
    target: `at most ${most}`,
    met: ratios.length > 0 && median(ratios) <= most,
  })
  const languages = uniq(commits.map(({ language }) => language)).length
  const labelled = labels.filter((label) => label !== undefined)
  const canBlock = FindingDraft.shape.kind.options.includes(WRITTEN_FOR_THE_TEST)
  const [agreeing, failing] = [compared.length - facts.disagreeing.length, tested.length - facts.wronglyTested.length]
  const broken = commits.filter(({ error, verdict }) => error || verdict.state === "error")
  return [
    {
      measure: "Commits, languages",
      value: `${commits.length}, ${languages}`,
      target: "at least 60, 4",
      met: commits.length >= 60 && languages >= 4,
    },
    counted("Agreement on which changed statements ran", agreeing, compared, "99%", (part) => part >= 0.99),
    counted("Tested lines whose break fails a clean checkout", failing, tested, "all", (part) => part === 1),
    counted("Lines left unmeasured", facts.unmeasured.length, lines, "under 5%", (part) => part < 0.05),
    counted(
      "Labelled weak lines where a test is missing",
      labelled.filter(Boolean).length,
      labelled,
      `80% of ${SAMPLE_SIZE}`,
      (part) => part >= 0.8 && labelled.length === SAMPLE_SIZE,
    ),
    timedRow(
      "Time of prove over Stryker's",
      raced.map(({ proveMs, strykerMs }) => proveMs / strykerMs),
      1,
    ),
    timedRow("Plain runs added to the wait for the verdict", added, 0.2),
    counted(
      "Passing commits blocked as written for the test",
      blocked.length,
      judged,
      "0",
      (part) => canBlock && !part,
    ),
    counted("Commits whose measuring broke", broken.length, commits, "0", (part) => !part),
  ]
}
