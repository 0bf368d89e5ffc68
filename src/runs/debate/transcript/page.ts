import { bullets, paragraphs } from "../../../base/words"
import { type DebateView, FATE_WORDS, KIND_WORDS, type RoundView, type TurnView } from "../../../protocol/debate-view"
import { caveatOf, outcomeWords, spendWords } from "../../../protocol/debate-words"
import { inertMarkdown, plain } from "./inert"

const dotted = (...parts: (string | null | false | undefined)[]) => parts.filter(Boolean).join(" · ")

/** The transcript for reading: the result first, and names where the file has fields for programs. */
export function transcriptPage(view: DebateView): string {
  const { members, topic, title, synthesis } = view
  const nameOf = (id: string) => plain(members.find((member) => member.id === id)?.name ?? "The synthesis")
  const outcome = `${outcomeWords(view)}${view.reviewed?.stale ? " (stale)" : ""}`
  const findings = view.findings.map(
    ({ id, severity, member, fate, claim }) =>
      `**${id}** (${severity}, ${nameOf(member)}, ${FATE_WORDS[fate].toLowerCase()}): ${plain(claim)}`,
  )
  const record = [
    ...view.problems.map(({ round, member, text }) => ({ round, text, who: nameOf(member) })),
    ...view.decisions.map(({ round, by, text }) => ({ round, text, who: by ? "You" : "Parallax" })),
  ]
    .sort((a, b) => a.round - b.round)
    .map(({ round, who, text }) => `**${who}, round ${round}.** ${plain(text)}`)
  return paragraphs(
    `# ${plain(title)}`,
    plain(dotted(KIND_WORDS[view.kind], outcome, view.stopReason, spendWords(view.spend))),
    view.degraded !== null && `> **${caveatOf(view)}.** ${plain(view.degraded)}`,
    bullets(members.map(({ name, label, model }) => `**${plain(name)}** is ${plain(label)}: ${plain(model)}`)),
    synthesis && `## Result\n\n${below(synthesis)}`,
    topic.trim() && topic.trim() !== title && `## Subject\n\n${below(topic)}`,
    findings.length > 0 && `## Findings\n\n${bullets(findings)}`,
    ...view.rounds.map((round) => roundText(round, nameOf)),
    record.length > 0 && `## Decisions and problems\n\n${bullets(record)}`,
  )
}

/** As a quotation, so that a heading of a model's never passes for one of the page's. */
const below = (text: string) => inertMarkdown(text).replace(/^/gm, "> ")

function roundText({ number, title, members, turns }: RoundView, nameOf: (id: string) => string) {
  const blocks = members.map((id) => {
    const turn = turns.find(({ member }) => member === id)
    return paragraphs(`### ${nameOf(id)}`, turn ? turnText(turn) : "_No reply._")
  })
  return paragraphs(`## Round ${number}: ${plain(title)}`, ...blocks)
}

const turnText = ({ text, struck, check, verdict, consensusReached, recommendStopping }: TurnView) =>
  paragraphs(
    below(text),
    ...struck.map(({ claim, reason }) => `**Struck:** ~~${plain(claim)}~~ ${plain(reason)}`),
    check !== null && `**Check:** ${plain(check)}`,
    dotted(
      verdict,
      consensusReached !== null && (consensusReached ? "Sees consensus" : "Sees no consensus"),
      recommendStopping !== null && (recommendStopping ? "Would stop" : "Would go on"),
    ),
  )
