// Plans as a person reads them: Markdown, with names and not ids. Whatever a model or a check wrote stays text.
import { upperFirst } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import { bullets, count, firstLine, paragraphs, some } from "../../base/words"
import type { Attempt, Feature, Note, Plan, PlanView, Scrutiny } from "../../protocol/horizon"
import { NEEDS_OK } from "../../protocol/status"
import { plain } from "../debate/transcript/inert"
import { abridged, section } from "./briefs"
import { describeSpend } from "./budget"
import { findFeature, isActive, isOver } from "./features"
import { describeOrigin } from "./origin"
import { describeProgress, obstacleOf } from "./report"

/** Each line stays a line, and none can begin a heading, a list or a rule. */
const prose = (text: string) =>
  text
    .split("\n")
    .map((line) =>
      plain(line)
        .replace(/^[#>+=|-]/, "\\$&")
        .replace(/^(\d+)([.)])/, "$1\\$2"),
    )
    .filter(Boolean)
    .join("  \n")

/** The first line wraps as a sentence, and the rest keeps its layout, as a check's output must. */
function withOutput(text: string) {
  const [first = "", ...rest] = text.trim().split("\n")
  const fence = "`".repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return paragraphs(prose(first), rest.length > 0 && `${fence}text\n${rest.join("\n")}\n${fence}`)
}

const namesOf = (plan: Plan, ids: string[]) => ids.map((id) => plain(findFeature(plan, id)?.name ?? id)).join(", ")

/** Where a feature stands, in a word or two. */
export function wordFor({ activities, status, plan }: PlanView, feature: Feature) {
  if (plan.abandonedAt && !isOver(feature)) return "not landed"
  return activities[feature.id] ?? (isActive(feature) ? (status === "starting" ? status : "paused") : feature.status)
}

const proofOf = ({ evidence, audit }: Pick<Scrutiny, "evidence" | "audit">) => [
  evidence?.receipt && `check: ${evidence.receipt.verdict}`,
  audit &&
    `audit: ${audit.verdict === "accept" ? "accepted" : "sent back"}${audit.score === null ? "" : ` (${audit.score} of 100)`}`,
]

function featureItem(view: PlanView, feature: Feature) {
  const { name, attempts, dependsOn, status } = feature
  const last = attempts.at(-1)
  const reverted = dependsOn.filter((id) => findFeature(view.plan, id)?.status === "reverted")
  const facts = [
    wordFor(view, feature),
    attempts.length > 1 && count(attempts.length, "attempt"),
    ...(last && status === "completed" ? proofOf(last) : []),
    dependsOn.length > 0 && `after ${namesOf(view.plan, dependsOn)}`,
  ]
  const obstacle = obstacleOf(feature)
  return [
    `**${plain(name)}**: ${facts.filter(Boolean).join(" · ")}`,
    obstacle && prose(abridged(firstLine(obstacle), 600)),
    reverted.length > 0 && `It depends on ${namesOf(view.plan, reverted)}, which a person reverted.`,
  ]
    .filter(Boolean)
    .join("  \n")
}

function noteItem(plan: Plan, { name, feature, text, ambiguity, reason, confidence, sources }: Note) {
  const about = [name && plain(name), feature && namesOf(plan, [feature])].filter(Boolean).join(", ")
  const facts = { Ambiguity: ambiguity, Reason: reason, Confidence: confidence, Sources: sources?.join(", ") }
  const said = Object.entries(facts).flatMap(([label, value]) => (value ? `*${label}:* ${plain(value)}` : []))
  return [...(about ? [`**${about}**`] : []), prose(text), ...said].join("  \n")
}

const notesOf = (plan: Plan, kind: Note["kind"]) =>
  bullets(plan.notes.filter((note) => note.kind === kind).map((note) => noteItem(plan, note)))

export function reportPage(view: PlanView) {
  const { plan, status, detail, budget } = view
  const origin = describeOrigin(plan)
  const questions = plan.completedAt ? (plan.final.evidence?.blocking ?? []) : []
  return `${paragraphs(
    `# ${upperFirst(status)}: ${describeProgress(plan)}`,
    withOutput(detail),
    section("Goal", prose(plan.setup.goal)),
    section(NEEDS_OK, ...questions.map(({ message }) => withOutput(message))),
    ...plan.milestones.map(({ id, name }) =>
      section(
        plain(name),
        bullets(plan.features.filter(({ milestone }) => milestone === id).map((one) => featureItem(view, one))),
      ),
    ),
    section(
      "Final check and audit",
      upperFirst(proofOf(plan.final).filter(Boolean).join(" · ")),
      prose(plan.final.audit?.summary ?? ""),
    ),
    section("Decisions", notesOf(plan, "decision")),
    section("Cost", `${describeSpend(plan.spent)}. Autonomy: ${plan.setup.autonomy}.`, budget, origin && plain(origin)),
  )}\n`
}

export const notesPage = (plan: Plan) =>
  paragraphs(
    "# Notes",
    prose(abridged(plan.setup.goal, 300)),
    plan.notes.length === 0 && "There are no notes.",
    section("Decisions", notesOf(plan, "decision")),
    section("Research", notesOf(plan, "research")),
    section("Skills", notesOf(plan, "skill")),
  )

function attemptSection({ directive, spent, evidence, audit, failure, report }: Attempt, at: number) {
  const isNews = failure && failure !== evidence?.text && audit?.verdict !== "corrective"
  return section(
    `Attempt ${at + 1}${directive ? ` (${directive})` : ""}`,
    `${describeSpend(spent)}.`,
    isNews && prose(evidence ? failure.replace(evidence.text, "") : failure),
    evidence && withOutput(evidence.text),
    audit && `**${upperFirst(proofOf({ evidence, audit })[1] ?? "")}.** ${prose(audit.summary)}`,
    report && `*The worker's own words, which are no evidence:* ${prose(report)}`,
  )
}

export function featurePage(view: PlanView, feature: Feature) {
  const obstacle = obstacleOf(feature)
  return paragraphs(
    `# ${plain(feature.name)}: ${wordFor(view, feature)}`,
    obstacle && withOutput(obstacle),
    section("Acceptance criteria", prose(feature.criteria)),
    section("Depends on", namesOf(view.plan, feature.dependsOn)),
    section("Your note", prose(feature.note ?? "")),
    section("Files", plain(some(pathsOf(feature.edits), 100))),
    ...feature.attempts.map(attemptSection),
  )
}
