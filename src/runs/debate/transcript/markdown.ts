import { digest } from "../../../base/hash"
import { bullets, paragraphs } from "../../../base/words"
import {
  DEBATE_STATUS_WORDS,
  type DebateView,
  FATE_WORDS,
  KIND_WORDS,
  type MemberView,
  type RoundView,
  type TurnView,
} from "../../../protocol/debate-view"
import { caveatOf, isDegraded, spendWords } from "../../../protocol/debate-words"
import { inertMarkdown, plain } from "./inert"
import { RULE, SYNTHESIS, topicEnd, VERSION, VERSION_FIELD } from "./layout"

type Part = string | null | false

export function dateOf({ startedAt }: DebateView) {
  const date = new Date(startedAt)
  return Number.isNaN(date.getTime()) ? "undated" : date.toISOString().slice(0, 10)
}

/** The transcript in opencode-debate's layout. What that layout has no place for goes into further fields. */
export function transcriptMarkdown(view: DebateView): string {
  // The synthesis speaks of members by their labels, so "Participant 2" must be the same member here.
  const members = view.members.toSorted((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }))
  const nameOf = (id: string) => plain(members.find((member) => member.id === id)?.name ?? id)
  const decisions = view.decisions.map(
    ({ round, text, by }) => `Round ${round}, by ${by ? "the user" : "Parallax"}: ${plain(text)}`,
  )
  const problems = view.problems.map(
    ({ round, member, kind, text }) =>
      `Round ${round}, ${nameOf(member)}${kind === "failure" ? ", failed call" : ""}: ${plain(text)}`,
  )
  const sections = [
    header(view, members),
    ...view.rounds.filter((round) => round.complete || round.turns.length).map((round) => roundSection(round, members)),
    decisions.length > 0 && paragraphs("## Extension Decisions", bullets(decisions)),
    problems.length > 0 && paragraphs("## JSON Parsing Problems", bullets(problems)),
    synthesisSection(view, nameOf),
  ]
  return `${sections.filter(Boolean).join(`\n\n${RULE}\n\n`)}\n`
}

const participant = (member: MemberView, index: number) =>
  `Participant ${index + 1} (${plain(member.name.replace(/[()]/g, "")) || "unnamed"})`

function header(view: DebateView, members: MemberView[]): string {
  const token = digest(view.topic, 16)
  const models = members.map(
    ({ label, model, variant, replaced }) =>
      `${label}: ${model}${variant ? ` (${variant})` : ""}${replaced ? `, a backup for ${replaced}` : ""}`,
  )
  const { plan, reviewed, result } = view
  const fields: Record<string, Part> = {
    Date: dateOf(view),
    Topic: `<!-- BEGIN TOPIC ${token} -->\n${view.topic}\n${topicEnd(token)}`,
    "Maximum rounds": String(view.maxRounds),
    "Rounds completed": String(view.roundsCompleted),
    Participants: members.map(participant).join(", "),
    "Consensus reached": view.consensus ?? (result?.type === "verdict" && result.verdict === "PASS" ? "Yes" : "No"),
    Format: KIND_WORDS[view.kind],
    [caveatOf(view) ?? "DEGRADED"]: view.degraded !== null && plain(view.degraded),
    Verdict: result?.type === "verdict" && result.verdict,
    Confidence: result?.type === "bundle" && `${result.confidence} of 100`,
    Ended: view.stopReason !== null && plain(view.stopReason),
    Models: plain(models.join("; ")),
    Cost: plain(spendWords(view.spend)),
    "Frozen plan": plan && plain(`${plan.path} (SHA-256 ${plan.hash})`),
    "Reviewed content": reviewed && plain(`${reviewed.tree} (${reviewed.files.join(", ")})`),
    "Debate id": plain(view.id),
    [VERSION_FIELD]: VERSION,
  }
  return paragraphs(
    `# Debate: ${isDegraded(view) ? "DEGRADED: " : ""}${plain(view.title) || KIND_WORDS[view.kind]}`,
    ...Object.entries(fields).map(([name, value]) => value && `**${name}:** ${value}`),
  )
}

function roundSection(round: RoundView, members: MemberView[]): string {
  const notes = [plain(round.title), round.degraded && "DEGRADED", !round.complete && "unfinished"].filter(Boolean)
  const blocks = members.map((member, index) => {
    const turn = round.turns.find((candidate) => candidate.member === member.id)
    if (!turn && !round.members.includes(member.id)) return null
    return paragraphs(`### ${participant(member, index)}`, turn ? turnBlock(turn) : "_No reply._")
  })
  return paragraphs(`## Round ${round.number}`, notes.length > 0 && `_${notes.join(", ")}_`, ...blocks)
}

function turnBlock(turn: TurnView): string {
  const flags = [
    turn.consensusReached !== null && `**consensus_reached:** ${turn.consensusReached}`,
    turn.recommendStopping !== null && `**recommend_stopping:** ${turn.recommendStopping}`,
    turn.verdict && `**verdict:** ${turn.verdict}`,
  ]
  return paragraphs(
    bullets(flags),
    inertMarkdown(turn.text),
    ...turn.struck.map(({ claim, reason }) => `> **Struck:** ~~${plain(claim)}~~ ${plain(reason)}`),
    turn.check !== null && `> **Check:** ${plain(turn.check)}`,
  )
}

function synthesisSection(view: DebateView, nameOf: (member: string) => string): string {
  const findings = view.findings.map(({ id, severity, fate, member, claim, survives, departure }) => {
    const facts = [severity, nameOf(member), FATE_WORDS[fate].toLowerCase(), departure && "departs from the plan"]
    return `**${plain(id)}** (${facts.filter(Boolean).join(", ")}): ${survives ? plain(claim) : `~~${plain(claim)}~~`}`
  })
  return paragraphs(
    `## ${SYNTHESIS}`,
    view.degraded !== null && `> **${caveatOf(view)}:** ${plain(view.degraded)}`,
    view.synthesis
      ? inertMarkdown(view.synthesis)
      : `_There is no synthesis. Status: ${DEBATE_STATUS_WORDS[view.status]}._`,
    findings.length > 0 && paragraphs("### Every finding and its fate", bullets(findings)),
  )
}
