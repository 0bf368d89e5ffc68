import * as z from "zod"
import { bullets, paragraphs, quoted } from "../../../base/words"
import type { Debate, Seat, Turn } from "../../../protocol/debate"
import { type BundleItem, type FindingView, Severity } from "../../../protocol/debate-view"
import { activeIn, membersOf, othersOf, turnOf, turnsIn } from "../fold"
import { ALL_CRITICS_ABOVE, SKIP_BELOW } from "./complexity"
import { type Format, numbered, replyAs, shuffled } from "./format"
import { citationsIn, lackOfEvidence, onFindings, prose, unstruck } from "./replies"

const ANGLES: Record<string, string> = {
  pragmatist: "feasibility, effort, resources and real-world constraints",
  integration: "interfaces, contracts, integration points and data flow",
  sentinel: "security, error handling, edge cases and failure modes",
  architect: "cohesion, coupling, scale and the choice of technology",
  humanist: "usability for users and developers, cognitive load, accessibility and onboarding",
}

export const criticsFor = (complexity: number, force = false) =>
  force || complexity > ALL_CRITICS_ABOVE
    ? Object.keys(ANGLES)
    : complexity < SKIP_BELOW
      ? []
      : ["integration", "sentinel"]

const PENALTY = { critical: 15, major: 8, minor: 3 }
const TITLES = ["Analysis", "Cross-attack", "Defence"]
const PAST = { defend: "defended", refine: "refined", concede: "conceded" } as const
const SECTIONS = { constraint: "Hard constraints", decision: "Decisions", risk: "Risks", question: "Open questions" }

const Category = z.enum(["constraint", "decision", "risk", "question"])
const Analysis = z.strictObject({
  findings: z.array(z.strictObject({ severity: Severity, category: Category, claim: prose, remedy: prose })).max(12),
  self_critique: prose,
})
const Attack = z.strictObject({ finding: z.string(), argument: prose })
const Attacks = z.strictObject({ attacks: z.array(Attack) })
const Defence = z
  .strictObject({
    finding: z.string(),
    stance: z.enum(["defend", "refine", "concede"]),
    reason: prose,
    claim: prose.nullish(),
    severity: Severity.nullish(),
  })
  .refine(({ stance, claim }) => stance !== "refine" || claim, { path: ["claim"], error: "is needed to refine" })
const Defences = z.strictObject({ answers: z.array(Defence) })

/** `told` is the claim without what was struck from it. */
type Finding = FindingView & { category: z.infer<typeof Category>; told: string; attacks: string[] }

/** The findings as they stood after `rounds`. Their ids follow the seats, and so hold once round 1 is complete. */
function findingsAfter(debate: Debate, rounds: number): Finding[] {
  const findings = membersOf(debate)
    .flatMap(({ id }) => turnOf(debate, 1, id) ?? [])
    .flatMap((turn) => Analysis.parse(turn.reply).findings.map((raised) => ({ turn, ...raised })))
    .map(({ turn, claim, remedy, ...rest }, index): Finding => {
      const lack = lackOfEvidence(turn, [claim], { mustCite: false })
      return {
        ...rest,
        id: `F${index + 1}`,
        member: turn.member,
        round: 1,
        claim,
        told: unstruck(turn, claim),
        remedy: unstruck(turn, remedy),
        citations: citationsIn(turn, claim, remedy),
        fate: lack ? "struck" : "open",
        survives: !lack,
        departure: false,
        history: lack ? [{ round: 1, member: null, action: "struck", text: lack }] : [],
        attacks: [],
      }
    })
  for (const finding of findings) {
    for (const turn of rounds >= 2 ? turnsIn(debate, 2) : []) attack(finding, turn)
    const defence = rounds >= 3 && turnOf(debate, 3, finding.member)
    if (defence) defend(finding, defence)
  }
  return findings
}

function attack(finding: Finding, turn: Turn) {
  const argument = Attacks.parse(turn.reply).attacks.find((one) => one.finding === finding.id)?.argument
  if (!argument || lackOfEvidence(turn, [argument], { mustCite: false })) return
  finding.fate = "contested"
  finding.attacks.push(unstruck(turn, argument))
  finding.history.push({ round: 2, member: turn.member, action: "attacked", text: argument })
}

function defend(finding: Finding, turn: Turn) {
  const answer = Defences.parse(turn.reply).answers.find((one) => one.finding === finding.id)
  if (!answer) return
  const { stance, reason, claim, severity } = answer
  const lack = stance !== "concede" && lackOfEvidence(turn, [reason, claim ?? ""], { mustCite: false })
  if (lack) {
    finding.history.push({ round: 3, member: null, action: "defence struck", text: lack })
    return
  }
  finding.history.push({ round: 3, member: turn.member, action: PAST[stance], text: reason })
  finding.fate = PAST[stance]
  finding.survives = stance !== "concede"
  if (stance !== "refine" || !claim) return
  Object.assign(finding, { claim, told: unstruck(turn, claim), severity: severity ?? finding.severity })
  finding.citations.push(...citationsIn(turn, claim))
}

const targetsOf = (debate: Debate, seat: Seat) =>
  findingsAfter(debate, 1).filter(({ member, survives }) => member !== seat.id && survives)

const attackedOf = (debate: Debate, seat: Seat) =>
  findingsAfter(debate, 2).filter(({ member, attacks }) => member === seat.id && attacks.length > 0)

const idsOf = (findings: Finding[]) => findings.map(({ id }) => id)

function finalFindings(debate: Debate): Finding[] {
  const isAttackOver = activeIn(debate, 2).every((seat) => turnOf(debate, 2, seat.id) ?? !targetsOf(debate, seat)[0])
  const isSettled = isAttackOver && activeIn(debate, 1).every(({ id }) => turnOf(debate, 1, id))
  return findingsAfter(debate, 3).map((one) =>
    one.fate === "open" && isSettled ? { ...one, fate: "unchallenged" } : one,
  )
}

function itemOf({ id, told, remedy, severity, member, history, fate }: Finding): BundleItem {
  const attackers = history.filter(({ action }) => action === "attacked").map((step) => step.member)
  const provenance = [`raised by ${member}`, attackers.length > 0 && `attacked by ${attackers.join(", ")}`, fate]
  return { finding: id, text: `${told} → ${remedy}`, severity, provenance: provenance.filter(Boolean).join("; ") }
}

export const hyperplan: Format = {
  stage(debate, round) {
    if (debate.setup.members.length === 0) return { type: "stop", reason: "Too simple to attack" }
    const title = TITLES[round - 1]
    if (!title) return { type: "stop", reason: "All three rounds are done" }
    const hasWork = (seat: Seat) => round === 1 || (round === 2 ? targetsOf : attackedOf)(debate, seat).length > 0
    const speakers = activeIn(debate, round).filter(hasWork)
    if (speakers.length > 0) return { type: "round", title, speakers }
    return { type: "stop", reason: round === 2 ? "Nothing to attack" : "Nothing to defend" }
  },

  schema(debate, round, seat) {
    if (round === 1) return Analysis
    if (round === 2) return z.strictObject({ attacks: onFindings(Attack, idsOf(targetsOf(debate, seat)), []) })
    return z.strictObject({ answers: onFindings(Defence, idsOf(attackedOf(debate, seat))) })
  },

  prompt(debate, round, seat) {
    if (round === 1)
      return paragraphs(
        `You are the ${seat.id} critic of a plan. Round 1, analysis: find where it will go wrong in ${ANGLES[seat.id]}. Check it against the project's code. Cite the plan itself as plan:LINE. Report only what is real; an empty list is a fair answer.`,
        quoted("plan", numbered(debate.setup.topic)),
        "A constraint must hold, a decision is a trade-off to make, a risk is a way to fail, and a question needs research.",
        replyAs(
          '{"findings": [{"severity": "critical|major|minor", "category": "constraint|decision|risk|question", "claim": "<what is wrong, with evidence>", "remedy": "<what to do>"}], "self_critique": "<where you may be wrong>"}',
        ),
      )
    if (round === 2) {
      const targets = shuffled(targetsOf(debate, seat), debate.setup.id, seat.id)
      return paragraphs(
        "Round 2, cross-attack. The other critics found:",
        JSON.stringify(
          targets.map(({ id, severity, told, remedy }) => ({ finding: id, severity, claim: told, remedy })),
        ),
        "Attack those that are wrong, overstated or the same as another. Leave sound ones alone.",
        replyAs('{"attacks": [{"finding": "<id>", "argument": "<why, with evidence>"}]}'),
      )
    }
    return paragraphs(
      "Round 3, defence. These findings of yours were attacked:",
      JSON.stringify(attackedOf(debate, seat).map(({ id, told, attacks }) => ({ finding: id, claim: told, attacks }))),
      'Answer each: defend it with evidence, refine it, or concede. To refine, add "claim" with the stronger version, and "severity" if that changes.',
      replyAs('{"answers": [{"finding": "<id>", "stance": "defend|refine|concede", "reason": "<why>"}]}'),
    )
  },

  show({ round, reply }) {
    if (round === 1) {
      const { findings, self_critique } = Analysis.parse(reply)
      const list = findings.map(({ severity, claim, remedy }) => `**${severity}**: ${claim} → ${remedy}`)
      return { text: paragraphs(bullets(list) || "No findings.", `*Self-critique:* ${self_critique}`) }
    }
    if (round === 2) {
      const list = Attacks.parse(reply).attacks.map(({ finding, argument }) => `**Attacks ${finding}**: ${argument}`)
      return { text: bullets(list) || "No attacks." }
    }
    const list = Defences.parse(reply).answers.map(
      ({ finding, stance, reason, claim }) => `**${finding} ${PAST[stance]}**: ${reason}${claim ? ` → ${claim}` : ""}`,
    )
    return { text: bullets(list) }
  },

  findings: (debate) => finalFindings(debate).map(({ category: _a, told: _b, attacks: _c, ...finding }) => finding),

  conclude(debate) {
    const { complexity, members } = debate.setup
    if (members.length === 0) {
      const markdown = `The plan's complexity is ${complexity}, below ${SKIP_BELOW}, so no critic was called. Force it to run all five.`
      return { result: { type: "skipped", complexity }, markdown }
    }
    const all = finalFindings(debate)
    const standing = all.filter(({ survives }) => survives).sort((a, b) => PENALTY[b.severity] - PENALTY[a.severity])
    const confidence = Math.max(0, 100 - standing.reduce((sum, { severity }) => sum + PENALTY[severity], 0))
    const items = (category: Finding["category"]) => standing.filter((one) => one.category === category).map(itemOf)
    const sections = Category.options.map((category) => {
      const list = items(category).map(
        (one) => `**${one.severity}** (${one.finding}): ${one.text} *(${one.provenance})*`,
      )
      return `### ${SECTIONS[category]}\n\n${bullets(list) || "None."}`
    })
    return {
      result: {
        type: "bundle",
        complexity,
        confidence,
        constraints: items("constraint"),
        decisions: items("decision"),
        risks: items("risk"),
        questions: items("question"),
      },
      markdown: paragraphs(
        `**Confidence: ${confidence}/100.** ${standing.length} of ${all.length} findings survived. Complexity: ${complexity}.`,
        ...sections,
      ),
    }
  },

  degrade(debate, round, seat) {
    const { left, working } = othersOf(debate, round, seat)
    if (left.length === 0) return null
    return {
      effect: { drop: true, degraded: `The ${seat.id} critic (${seat.model}) dropped out in round ${round}.` },
      keeps:
        working.length > 0
          ? `these angles are still covered: ${working.map(({ id }) => id).join(", ")}`
          : "no angle is covered unless another critic recovers",
      loses: `${ANGLES[seat.id]} are not examined further, so the confidence may be too high`,
    }
  },
}
