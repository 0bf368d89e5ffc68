import * as z from "zod"
import type { Debate, Turn } from "../../../protocol/debate"
import { type FindingView, Severity, Verdict } from "../../../protocol/debate-view"
import { citationsIn, lackOfEvidence, prose, unstruck } from "./replies"

export const AUTHOR = "author"
export const REVIEWER = "reviewer"

const answer = <const Stances extends [string, ...string[]]>(stances: Stances) =>
  z.strictObject({ finding: z.string(), stance: z.enum(stances), reason: prose })

export const ReviewerAnswer = answer(["withdraw", "maintain"])
export const AuthorAnswer = answer(["accept", "refute", "escalate"])

const Raised = z.strictObject({ severity: Severity, claim: prose, remedy: prose, departure: z.boolean().optional() })

export const ReviewerTurn = z.strictObject({
  summary: prose,
  findings: z.array(Raised).max(20),
  answers: z.array(ReviewerAnswer).default([]),
  verdict: Verdict,
})
export const AuthorTurn = z.strictObject({ summary: prose, answers: z.array(AuthorAnswer), verdict: Verdict })

/** Each side's last word on it, without what was struck. */
export type ReviewFinding = FindingView & { told: string; reviewer: string; author: string }

/** The findings as they stood before `member` spoke in `round`, or after every turn. */
export function reviewFindings({ turns }: Debate, before?: { round: number; member: string }): ReviewFinding[] {
  const end = turns.findIndex(({ round, member }) => round === before?.round && member === before.member)
  const findings: ReviewFinding[] = []
  for (const turn of end < 0 ? turns : turns.slice(0, end)) {
    const reply = turn.member === REVIEWER ? ReviewerTurn.parse(turn.reply) : AuthorTurn.parse(turn.reply)
    for (const one of reply.answers) {
      const finding = findings.find(({ id }) => id === one.finding)
      if (finding) settle(finding, turn, one)
    }
    for (const one of "findings" in reply ? reply.findings : []) findings.push(raise(turn, one, findings.length + 1))
  }
  return findings
}

function raise(turn: Turn, { severity, claim, remedy, departure }: z.infer<typeof Raised>, n: number): ReviewFinding {
  const lack = lackOfEvidence(turn, [claim], { mustCite: true })
  const told = unstruck(turn, claim)
  return {
    id: `F${n}`,
    member: turn.member,
    round: turn.round,
    severity,
    claim,
    remedy: unstruck(turn, remedy),
    citations: citationsIn(turn, claim),
    fate: lack ? "struck" : "open",
    survives: !lack,
    departure: departure ?? false,
    history: lack ? [{ round: turn.round, member: null, action: "struck", text: lack }] : [],
    told,
    reviewer: told,
    author: "",
  }
}

const OUTCOMES = {
  withdraw: { fate: "conceded", action: "withdrawn" },
  maintain: { fate: "contested", action: "maintained" },
  accept: { fate: "accepted", action: "accepted" },
  refute: { fate: "contested", action: "refuted" },
  escalate: { fate: "escalated", action: "escalated" },
} as const

export const actionOf = (stance: keyof typeof OUTCOMES) => OUTCOMES[stance].action

function settle(
  finding: ReviewFinding,
  turn: Turn,
  { stance, reason }: { stance: keyof typeof OUTCOMES; reason: string },
) {
  const { round, member } = turn
  const lack = stance === "refute" && lackOfEvidence(turn, [reason], { mustCite: true })
  finding.fate = OUTCOMES[stance].fate
  finding.survives = stance !== "withdraw"
  finding[member === AUTHOR ? AUTHOR : REVIEWER] = lack
    ? `[The refutation was struck. ${lack}]`
    : unstruck(turn, reason)
  finding.history.push({ round, member, action: actionOf(stance), text: reason })
  if (lack) finding.history.push({ round, member: null, action: "refutation struck", text: lack })
}
