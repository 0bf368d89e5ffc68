/** The report on a branch, in Markdown. All that comes from the branch stays text. */
import { bullets, capped, count, duration, paragraphs, printable } from "../../base/words"
import { describeLine } from "../../core/grades/words"
import { fencedDiff } from "../../core/trace/questions"
import { describeFinding } from "../../core/trace/receipt-words"
import { escapeMarkdown } from "../../core/trace/render"
import { describeNotChecked, nameOf } from "../../protocol/checks"
import { headlineOf, withGrade } from "../../protocol/grades"
import { markOf, onlyQuestionsBlock } from "../../protocol/status"
import type { Rerun, RerunFinding } from "./rerun"
import { ranNoTests } from "./statement"

const ITEMS_SHOWN = 50

export function markOfRerun({ state, findings }: Rerun) {
  const caveat = onlyQuestionsBlock(findings) ? "questions" : ranNoTests(findings) ? "no-tests" : null
  return markOf({ state, caveat })
}

const section = (title: string, items: string[]) =>
  items.length > 0 && paragraphs(`#### ${title}`, bullets(capped(items, ITEMS_SHOWN).map(escapeMarkdown)))

function describeRun({ check, verdict, counts, durationMs }: Rerun["runs"][number]) {
  const facts = [...(counts ? [`${count(counts.passed, "test")} passed`] : []), duration(durationMs)]
  return `${verdict}: ${nameOf(check)} (${facts.join(", ")})`
}

function questionsIn(findings: RerunFinding[]) {
  const items = findings.flatMap(({ question, approvedBy, ...finding }) => {
    const standing = approvedBy ? `Approved by ${approvedBy}` : "Waits for an OK"
    const heading = escapeMarkdown(`${standing}. ${describeFinding(finding)}`)
    return question ? paragraphs(`${heading} (\`${question.id}\`)`, printable(fencedDiff(question))) : []
  })
  return items.length > 0 && paragraphs("#### Questions", bullets(items))
}

export function branchReport(rerun: Rerun) {
  const { reason, files, runs, findings, failures, notChecked, grades } = rerun
  const toRead = (["untested", "weak", "unmeasured"] as const).flatMap((grade) => withGrade(grades?.lines ?? [], grade))
  const others = findings.filter(({ question }) => !question)
  const report = paragraphs(
    `### Parallax: ${[markOfRerun(rerun), headlineOf(grades)].filter(Boolean).join(" · ")}`,
    escapeMarkdown(reason),
    section(
      "Failures",
      failures.map(({ test, ...one }) => [test, describeFinding(one)].filter(Boolean).join(": ")),
    ),
    questionsIn(findings),
    section(
      "Findings",
      others.map((one) => `${one.blocking ? "Blocking" : "Note"}: ${describeFinding(one)}`),
    ),
    section(
      "Lines to read",
      toRead.map((one) => `${one.path}:${one.line} is ${one.grade}. ${describeLine(one)}`),
    ),
    section("Checks", runs.map(describeRun)),
    section("Not checked", notChecked.map(describeNotChecked)),
    section("Files", files),
  )
  return `${report}\n`
}
