import { relative } from "node:path"
import { bullets, count, paragraphs } from "../../base/words"
import { type DebateView, KIND_WORDS, type QuestionView } from "../../protocol/debate-view"
import { caveatOf, isDegraded, spendWords } from "../../protocol/debate-words"

const BLOCKED = "BLOCKED/DEGRADED-NOT-AUTHORIZED"

export const describeQuestion = ({ details, choices }: QuestionView) =>
  paragraphs(
    details.join("\n"),
    bullets(
      choices.map(
        ({ id, label, detail, recommended }) => `${id}: ${label}${recommended ? " (Recommended)" : ""}. ${detail}`,
      ),
    ),
  )

export const describeBlocked = (id: string, question: QuestionView) =>
  paragraphs(
    `${BLOCKED}: ${question.title}`,
    describeQuestion(question),
    `There is no result, and only the user can decide. Tell them to run \`parallax debate answer ${id} <choice>\` in their own terminal, then \`parallax debate resume ${id}\`.`,
  )

/** What the main session gets. It holds no turn. */
export function describeResult(view: DebateView, root: string) {
  const { id, kind, status, degraded, members, plan, reviewed, transcript, transcriptError } = view
  const name = `${isDegraded(view) ? "DEGRADED " : ""}${KIND_WORDS[kind]} ${id}`
  if (status === "cancelled")
    return `${name} was cancelled by the user after ${spendWords(view.spend)}. There is no result.`
  if (status === "skipped") return `${name} was skipped. ${view.synthesis}`
  const facts = [
    `${count(view.roundsCompleted, "round")}. ${view.stopReason}.`,
    view.consensus && `Consensus: ${view.consensus}.`,
    `${spendWords(view.spend)}.`,
  ]
  return paragraphs(
    `${name}: ${facts.filter(Boolean).join(" ")}`,
    degraded && `${caveatOf(view)}: ${degraded}`,
    view.oneVendor?.advice,
    view.synthesis,
    view.result?.type === "verdict" &&
      view.result.deadlocks.some(({ ruling }) => !ruling) &&
      `The user rules in the debate's panel, or with \`parallax debate rule ${id} <point> author|reviewer\`.`,
    reviewed?.stale && "The files have changed since this review began, so it does not speak for them. Review again.",
    plan && kind === "diff" && `Held against ${plan.path}.`,
    plan &&
      kind === "plan" &&
      `Frozen as ${plan.path} (SHA-256 ${plan.hash.slice(0, 12)}). To carry it out, give that path to the implementer subagent (/implement), then review the diff.`,
    [
      members.map(({ label, model }) => `${label}: ${model}`).join(", "),
      transcript && `Transcript: ${relative(root, transcript.markdown).replaceAll("\\", "/")}`,
      transcriptError && `The transcript could not be written: ${transcriptError}`,
    ]
      .filter(Boolean)
      .join("\n"),
  )
}
