import { uniq } from "es-toolkit"
import { some } from "../../base/words"
import type { ChildFailure } from "../../protocol/children"
import type { Debate, Effect, Occupant, Seat, Setback } from "../../protocol/debate"
import { type Choice, OTHER_MEMBERS, SYNTHESISER } from "../../protocol/debate-view"
import { dollars, spendWords, tokenWords } from "../../protocol/debate-words"
import { capOf, degradationOf, hasFailed, membersOf, seatOf, spendOf } from "./fold"
import { formatOf } from "./formats"
import type { Question } from "./formats/format"
import { AUTHOR, REVIEWER } from "./formats/review-findings"
import { areOtherVendors, providerOf } from "./vendors"

const FAILURES: Record<ChildFailure["kind"], string> = {
  auth: "was refused by its provider: sign in again",
  quota: "is rate-limited or out of quota",
  model: "is not available",
  "wrong-model": "did not answer itself",
  provider: "failed",
  empty: "gave an empty reply",
  "cut-off": "was cut off",
  timeout: "ran out of time",
  steps: "ran out of steps",
  permission: "was refused a permission",
  "session-lost": "lost its session",
  budget: "was stopped",
  cancelled: "was interrupted",
}

export const SECOND_VENDOR =
  "A model tends to miss its own kind of mistake. Connect a second vendor's model in OpenCode, and that one reviews instead."

const choice = (id: string, label: string, detail: string, effect: Effect, recommended = false) => ({
  id,
  label,
  detail,
  recommended,
  effect,
})

const abort = choice("abort", "Abort", "End the debate with no result.", { abort: true })

export const providersOf = (debate: Debate) => uniq(membersOf(debate).map(({ model }) => providerOf(model))).sort()

export const providersQuestion = (debate: Debate): Question => ({
  id: "providers",
  kind: "providers",
  round: 1,
  title: `Send this project's code to ${providersOf(debate).join(", ")}?`,
  details: [
    `No member set is configured, so Parallax chose ${uniq(membersOf(debate).map(({ model }) => model)).join(", ")}.`,
    "These providers will receive the topic and whatever files the members read.",
  ],
  choices: [
    choice("allow", "Allow", "You are not asked again for these providers in this project.", {}),
    choice(OTHER_MEMBERS, "Choose other members", "The debate goes on with a member set of your own.", {}),
    abort,
  ],
})

export function capQuestion(debate: Debate, round: number): Question {
  const { limits } = debate.setup
  const cap = capOf(debate)
  const canWrapUp = formatOf(debate).synthesisPrompt && debate.turns.length > 0
  const amount = ({ cost, unpricedTokens }: typeof cap) =>
    `${dollars(cost)}, or ${tokenWords(unpricedTokens)} where the price is unknown`
  return {
    id: `cap-${debate.answers.length}`,
    kind: "cap",
    round,
    title: "The debate has reached its cap",
    details: [`It has used ${spendWords(spendOf(debate))}. The cap is ${amount(cap)}.`],
    choices: [
      choice("raise", "Raise the cap", `By ${amount(limits)}.`, { raiseCap: true }),
      ...(canWrapUp ? [choice("stop", "Synthesise now", "One more call.", { wrapUp: true })] : []),
      abort,
    ],
  }
}

/** A backup keeps the debate whole: in a review it is from another vendor than the other seat. */
function backupFor(debate: Debate, round: number, seat: Seat): Occupant | undefined {
  const failed = debate.seats.filter((one) => one === seat || one.droppedIn !== null || hasFailed(debate, round, one))
  const tried = [...failed.map(({ model }) => model), ...debate.seats.flatMap(({ before }) => before)]
  const members = membersOf(debate)
  const others = members.filter(({ id }) => id !== seat.id)
  const { kind } = debate.setup
  const spare = [...debate.backups, ...(kind === "hyperplan" || seat.id === SYNTHESISER ? others : [])]
  const fits = (backup: Occupant) =>
    kind === "plan" || kind === "diff"
      ? others.every((other) => areOtherVendors(other, backup))
      : kind === "hyperplan" || seat.id === SYNTHESISER || others.every(({ model }) => model !== backup.model)
  const fitting = spare.filter((backup) => !tried.includes(backup.model) && fits(backup))
  // What failed is most often the provider.
  const found = fitting.find(({ model }) => !tried.map(providerOf).includes(providerOf(model))) ?? fitting[0]
  if (!found) return undefined
  const { name, model, variant, vendor, priced } = found
  return { name: kind === "hyperplan" ? seat.name : name, model, variant, vendor, priced }
}

const WITHOUT_SYNTHESIS = {
  effect: { drop: true, degraded: "No synthesis could be written." },
  keeps: "the transcript has every turn",
  loses: "nothing sums them up",
}

function gate(debate: Debate, round: number, seat: Seat, about: { title: string; cause: string; retry: Effect }) {
  const member = seat.id
  const backup = backupFor(debate, round, seat)
  const alsoFailed = membersOf(debate).filter((other) => other !== seat && hasFailed(debate, round, other))
  const degraded = member === SYNTHESISER ? WITHOUT_SYNTHESIS : formatOf(debate).degrade(debate, round, seat)
  const useBackup = ({ model }: Occupant) =>
    choice(
      "backup",
      "Use a backup",
      `${model} takes the seat, and ${providerOf(model)} receives the debate and the code.`,
      {
        member,
        occupant: backup,
      },
    )
  return {
    id: `failure-${debate.answers.length}-${member}`,
    kind: "failure",
    round,
    title: about.title,
    details: [
      about.cause,
      ...(alsoFailed.length > 0
        ? [`${some(alsoFailed.map(({ name }) => name))} failed too. You are asked about that next.`]
        : []),
      ...(degraded ? [`In a degraded run, ${degraded.keeps}.`, `What is not verified: ${degraded.loses}.`] : []),
    ],
    choices: [
      choice(
        "retry",
        "Fix and retry",
        "Mend the cause first. Finished turns are kept.",
        { member, ...about.retry },
        true,
      ),
      ...(backup ? [useBackup(backup)] : []),
      ...(degraded
        ? [choice("degraded", "Run degraded", "The result is marked DEGRADED.", { member, ...degraded.effect })]
        : []),
      abort,
    ],
  } satisfies Question
}

export function failureQuestion(debate: Debate, seat: Seat, { round, failure, text }: Setback): Question {
  const { name, model, variant, vendor, priced } = seat
  const isLost = failure?.kind === "session-lost"
  return gate(debate, round, seat, {
    title: `${name} (${model}) ${failure ? FAILURES[failure.kind] : "kept breaking the reply format"}`,
    cause: `Round ${round}: ${text}${isLost ? " A retry starts a new session, which is sent the debate so far." : ""}`,
    retry: isLost ? { occupant: { name, model, variant, vendor, priced } } : {},
  })
}

/** Null unless this is a review whose seats share a vendor without the user's consent. */
export function vendorQuestion(debate: Debate): Question | null {
  if (!debate.seats.some(({ id }) => id === REVIEWER) || degradationOf(debate)) return null
  const [author, reviewer] = [seatOf(debate, AUTHOR), seatOf(debate, REVIEWER)]
  if (areOtherVendors(author, reviewer)) return null
  const question = gate(debate, 1, reviewer, {
    title: "No reviewer from another vendor",
    cause: `The session uses ${author.model}, and no member is known to come from another maker. Connect another provider in OpenCode, and resume.`,
    retry: {},
  })
  if (!debate.setup.oneVendor) return question
  const reworded: Record<string, Partial<Choice>> = {
    retry: { label: "Look again", detail: "Connect another provider in OpenCode first.", recommended: false },
    degraded: {
      label: "Review with the same vendor",
      detail: "You are not asked again in this project.",
      recommended: true,
    },
  }
  return {
    ...question,
    details: [`${author.model} can review in a fresh session, and its citations are checked.`, SECOND_VENDOR],
    choices: question.choices.map((one) => ({ ...one, ...reworded[one.id] })),
  }
}
