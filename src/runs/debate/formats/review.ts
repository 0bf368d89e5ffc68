import { bullets, count, paragraphs, quoted } from "../../../base/words"
import type { Debate, Turn } from "../../../protocol/debate"
import type { DebateResult, Verdict } from "../../../protocol/debate-view"
import { degradationOf, membersOf, seatOf, turnOf } from "../fold"
import { type Format, numbered, replyAs } from "./format"
import { onFindings, unstruck } from "./replies"
import {
  actionOf,
  AUTHOR,
  AuthorAnswer,
  AuthorTurn,
  REVIEWER,
  ReviewerAnswer,
  ReviewerTurn,
  type ReviewFinding,
  reviewFindings,
} from "./review-findings"

/** Stands for a finding's id where the deadlock is about the whole. */
export const WHOLE = "Verdict"

const replyOf = (turn: Turn) => (turn.member === REVIEWER ? ReviewerTurn : AuthorTurn).parse(turn.reply)

export function wordOf(debate: Debate, round: number, member: string) {
  const turn = turnOf(debate, round, member)
  return turn && { verdict: replyOf(turn).verdict, summary: unstruck(turn, replyOf(turn).summary) }
}

const isUnsettled = ({ fate }: ReviewFinding) => fate === "open" || fate === "contested"

const rulingOn = ({ rulings }: Debate, id: string) => rulings.find(({ finding }) => finding === id)?.side

const toAnswer = (debate: Debate, round: number, member: string) =>
  reviewFindings(debate, { round, member }).filter(isUnsettled)

function subjectOf({ setup: { topic, diff } }: Debate) {
  if (!diff) return paragraphs("The plan, which is cited as plan:LINE:", quoted("plan", numbered(topic)))
  return paragraphs(
    topic.trim() && quoted("request", topic),
    diff.plan && "The frozen plan that the diff must carry out, which is cited as plan:LINE:",
    diff.plan && quoted("plan", numbered(diff.plan.text)),
    "The diff. The files on disk hold its new side, so cite their lines:",
    quoted("diff", diff.patch),
    diff.grades && "Parallax broke the changed lines one at a time, and ran the tests:",
    diff.grades && quoted("grades", diff.grades),
  )
}

function reviewerPrompt(debate: Debate, round: number) {
  const { kind, diff } = debate.setup
  const finding = `{"severity": "critical|major|minor", "claim": "<what is wrong, with a citation>", "remedy": "<the exact change>"${diff?.plan ? ', "departure": <true or false>' : ""}}`
  const shape = (answers: string) =>
    replyAs(`{"summary": "<your position>", "findings": [${finding}], ${answers}"verdict": "PASS|FIX|ESCALATE"}`)
  if (round === 1)
    return paragraphs(
      `You are the Reviewer of another model's ${kind}. Check it against the project's code. A finding whose claim has no citation is struck unread. Passing sound work at once is right, and invented objections are not. ESCALATE is for what only a person, or running the product, can settle.`,
      diff?.plan && 'Every departure from the frozen plan, an omission too, is a finding with "departure": true.',
      subjectOf(debate),
      shape(""),
    )
  const last = reviewFindings(debate, { round, member: REVIEWER })
  const news = last.filter(({ history }) => history.some((step) => step.round === round - 1))
  return paragraphs(
    `Round ${round}. The Author answered:`,
    JSON.stringify({
      ...wordOf(debate, round - 1, AUTHOR),
      findings: news.map(({ id, told, fate, author, history }) => ({
        finding: id,
        claim: told,
        status: fate,
        reason: author || history.at(-1)?.text,
      })),
    }),
    'Withdraw or maintain each contested finding, on the evidence. "findings" is for new ones, and for a struck one that you can now cite.',
    shape('"answers": [{"finding": "<id>", "stance": "withdraw|maintain", "reason": "<why>"}], '),
  )
}

function authorPrompt(debate: Debate, round: number) {
  const { kind } = debate.setup
  const findings = toAnswer(debate, round, AUTHOR).map(({ id, severity, reviewer, remedy, author }) => ({
    finding: id,
    severity,
    claim: reviewer,
    remedy,
    ...(author && { your_last_answer: author }),
  }))
  const meaning =
    kind === "plan"
      ? "PASS freezes the plan, with the remedies that you accept as amendments. FIX says that it must be rewritten."
      : "FIX sends the findings that you accept back to be fixed."
  return paragraphs(
    round === 1 &&
      `You are the Author of this ${kind}, and you adjudicate its review. Check each finding against the code, then accept it, refute it, or escalate it to the user. A refutation without a citation is struck. ${meaning}`,
    round === 1 && subjectOf(debate),
    `Round ${round}. The Reviewer said:`,
    JSON.stringify({ ...wordOf(debate, round, REVIEWER), findings }),
    replyAs(
      '{"summary": "<your position>", "answers": [{"finding": "<id>", "stance": "accept|refute|escalate", "reason": "<why>"}], "verdict": "PASS|FIX|ESCALATE"}',
    ),
  )
}

function stopReason(debate: Debate, round: number) {
  const findings = reviewFindings(debate, { round: round + 1, member: REVIEWER })
  const verdicts = [REVIEWER, AUTHOR].map((member) => wordOf(debate, round, member)?.verdict)
  const isContested = findings.some(isUnsettled)
  const isLast = round >= debate.setup.maxRounds
  if (verdicts.includes("ESCALATE")) return "Escalated"
  if (isContested) return isLast ? `Deadlock after ${count(round, "contested round")}` : null
  // A real fault with a bad citation gets one more chance before it can be passed over.
  const firstStruck = findings.find(({ fate }) => fate === "struck")
  if (firstStruck?.round === round && verdicts[0] === "FIX" && !isLast) return null
  return findings.some(({ fate }) => fate === "escalated") ? "Escalated" : "Converged"
}

/** The Author has the last word, within what the record allows. */
function verdictOf(debate: Debate): Extract<DebateResult, { type: "verdict" }> {
  const { kind, diff } = debate.setup
  const round = debate.turns.at(-1)?.round ?? 0
  const [reviewer, author] = [wordOf(debate, round, REVIEWER), wordOf(debate, round, AUTHOR)]
  const findings = reviewFindings(debate)
  const accepted = findings.filter(({ fate }) => fate === "accepted").length
  const deadlocks = findings
    .filter((finding) => isUnsettled(finding) || finding.fate === "escalated")
    .map(({ id, told, author, reviewer }) => ({
      finding: id,
      claim: told,
      author,
      reviewer,
      ruling: rulingOn(debate, id),
    }))
  const give = (verdict: Verdict, reason: string) => ({ type: "verdict" as const, verdict, reason, deadlocks })

  const open = deadlocks.filter(({ ruling }) => !ruling).length
  if (open > 0) return give("ESCALATE", `The user has to settle ${count(open, "point")}.`)
  if (deadlocks.length > 0) return give("ESCALATE", `The user has settled ${count(deadlocks.length, "point")}.`)
  if (!author || !reviewer || author.verdict === "ESCALATE" || reviewer.verdict === "ESCALATE") {
    const positions = { author: author?.summary ?? "", reviewer: reviewer?.summary ?? "" }
    deadlocks.push({
      finding: WHOLE,
      claim: `Whether the ${kind} is sound`,
      ...positions,
      ruling: rulingOn(debate, WHOLE),
    })
    return give("ESCALATE", "One side says that only the user can settle it.")
  }
  if (kind === "diff" && accepted > 0) return give("FIX", `Both sides agree on ${count(accepted, "finding")}.`)
  if (author.verdict === "FIX") return give("FIX", `The session finds that the ${kind} needs more work.`)
  // Where there is no other vendor, the PASS itself says that it is from the same one.
  if (diff?.plan?.degraded && !(debate.setup.oneVendor && degradationOf(debate)))
    return give(
      "ESCALATE",
      "No fault stands, but a DEGRADED plan cannot give a PASS. Have another vendor review the plan.",
    )
  return give("PASS", accepted > 0 ? `Converged with ${count(accepted, "amendment")}.` : "No finding stands.")
}

/** Only a finished review has any. */
export const deadlocksOf = (debate: Debate) =>
  debate.end && !debate.end.cancelled && ["plan", "diff"].includes(debate.setup.kind) ? verdictOf(debate).deadlocks : []

export const acceptedFindings = (debate: Debate) =>
  reviewFindings(debate)
    .filter(({ id, fate }) => fate === "accepted" || rulingOn(debate, id) === REVIEWER)
    .map(({ id, severity, departure, told, remedy }) => {
      return `**${id}** (${severity}${departure ? ", departs from the plan" : ""}): ${told} → ${remedy}`
    })

export const review: Format = {
  stage(debate, round) {
    const reason = round > 1 && stopReason(debate, round - 1)
    if (reason) return { type: "stop", reason }
    const speakers = [seatOf(debate, REVIEWER), seatOf(debate, AUTHOR)]
    return {
      type: "round",
      title: round === 1 ? "Review and adjudication" : "Contested points",
      speakers,
      oneByOne: true,
    }
  },

  schema(debate, round, { id }) {
    const ids = toAnswer(debate, round, id).map((finding) => finding.id)
    if (id === AUTHOR) return AuthorTurn.extend({ answers: onFindings(AuthorAnswer, ids) })
    return ReviewerTurn.extend({ answers: onFindings(ReviewerAnswer, ids).prefault([]) })
  },

  prompt: (debate, round, { id }) => (id === AUTHOR ? authorPrompt : reviewerPrompt)(debate, round),

  show(turn) {
    const reply = replyOf(turn)
    const answers = reply.answers.map(({ finding, stance, reason }) => `**${finding} ${actionOf(stance)}**: ${reason}`)
    const raised = ("findings" in reply ? reply.findings : []).map(
      ({ severity, claim, remedy }) => `**${severity}**: ${claim} → ${remedy}`,
    )
    return { text: paragraphs(reply.summary, bullets([...answers, ...raised])), verdict: reply.verdict }
  },

  findings: (debate) => reviewFindings(debate).map(({ told: _a, reviewer: _b, author: _c, ...finding }) => finding),

  conclude(debate) {
    const result = verdictOf(debate)
    const accepted = acceptedFindings(debate)
    const struck = reviewFindings(debate).filter(({ fate }) => fate === "struck").length
    const positions = result.deadlocks.map(
      ({ finding, claim, author, reviewer, ruling }) =>
        `**${finding}**: ${claim}\n- Reviewer: ${reviewer}\n- Session: ${author}${ruling ? `\n- The user sides with the ${ruling}.` : ""}`,
    )
    const unknown = membersOf(debate).find(({ vendor }) => vendor === null)
    const markdown = paragraphs(
      `**${result.verdict}.** ${result.reason}`,
      wordOf(debate, debate.turns.at(-1)?.round ?? 0, AUTHOR)?.summary,
      accepted.length > 0 && `### Accepted findings\n\n${bullets(accepted)}`,
      positions.length > 0 && `### For the user to decide\n\n${bullets(positions)}`,
      struck > 0 && `Struck for want of a sound citation: ${count(struck, "finding")}.`,
      unknown && `The maker of ${unknown.model} cannot be told from its name.`,
    )
    return { result, markdown }
  },

  degrade(debate, round, seat) {
    const { name, model, variant, vendor, priced } = seatOf(debate, seat.id === AUTHOR ? REVIEWER : AUTHOR)
    return {
      effect: {
        occupant: { name, model, variant, vendor, priced },
        degraded: `From round ${round}, ${model} held both seats, so no other vendor checked the ${debate.setup.kind}.`,
      },
      keeps: `${model} takes this seat too, in a fresh session, and citations are still checked`,
      loses: `no second vendor looks for that model's blind spots${debate.setup.kind === "plan" ? ", and a DEGRADED plan cannot give a diff PASS" : ""}`,
    }
  },
}
