import { pathsOf } from "../../base/lists"
import { oneLine, some } from "../../base/words"
import type { Debate, Seat, Setup, Turn } from "../../protocol/debate"
import {
  type DebateStatus,
  type DebateView,
  type MemberView,
  type RoundView,
  SYNTHESISER,
  type TurnView,
} from "../../protocol/debate-view"
import { capOf, degradationOf, hasFailed, membersOf, spendOf, turnOf } from "./fold"
import { formatOf } from "./formats"
import { consensusOf, ownExtensions, tallyOf } from "./formats/panel"
import { courseOf, type Next, nextOf, type Round } from "./next"
import { SECOND_VENDOR } from "./questions"

const TITLE_LENGTH = 80
const SLUG_LENGTH = 50

/** What the log cannot say. */
interface Circumstances {
  isRunning: boolean
  isStarting?: boolean
  isStale: boolean
}

export function titleOf({ topic, diff }: Setup) {
  const first = topic.split("\n").find((line) => /[\p{L}\p{N}]/u.test(line))
  return oneLine((first ?? some(pathsOf(diff?.edits ?? []))).replace(/^[\s#]+/, ""), TITLE_LENGTH)
}

export function slugOf(setup: Setup) {
  const plain = titleOf(setup).normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase()
  const slug = (plain.match(/[a-z0-9]+/g) ?? []).join("-")
  const cut = slug.length > SLUG_LENGTH ? slug.slice(0, SLUG_LENGTH + 1).replace(/-[^-]*$/, "") : slug
  return cut.slice(0, SLUG_LENGTH) || setup.kind
}

export function viewOf(debate: Debate, { isRunning, isStarting = false, isStale }: Circumstances): DebateView {
  const { setup, end, transcript } = debate
  const format = formatOf(debate)
  const next = nextOf(debate)
  const { rounds, after } = courseOf(debate)
  const roundsCompleted = rounds.filter(({ pending }) => pending.length === 0).length
  const conclusion = end && !end.cancelled ? format.conclude(debate) : null
  const status = statusOf(debate, next, isRunning || isStarting)
  const isPanel = setup.kind === "panel"
  const thinking = isRunning && next.type === "calls" ? next.seats.map(({ id }) => id) : []
  const { text: _text, ...plan } = setup.diff?.plan ?? {}
  return {
    format: 1,
    id: setup.id,
    kind: setup.kind,
    topic: setup.topic,
    title: titleOf(setup),
    slug: slugOf(setup),
    startedAt: setup.at,
    endedAt: end?.at ?? null,
    status,
    starting: status === "running" && !isRunning,
    task: setup.task ?? null,
    set: setup.set,
    maxRounds: setup.maxRounds,
    roundsCompleted,
    members: membersOf(debate).map((seat) => memberOf(debate, seat, rounds.at(-1), thinking)),
    rounds: rounds.map((round) => roundOf(debate, round)),
    findings: format.findings?.(debate) ?? [],
    consensus: isPanel ? consensusOf(debate, roundsCompleted) : null,
    stopReason: end?.cancelled ? "Cancelled" : after?.type === "stop" ? after.reason : null,
    question: questionOf(next),
    degraded: degradationOf(debate),
    oneVendor: oneVendorOf(debate),
    decisions: [
      ...debate.answers.map(({ round, kind, text, by }) => ({ round, kind, text, by })),
      ...(isPanel ? ownExtensions(debate, roundsCompleted) : []),
    ].sort((a, b) => a.round - b.round),
    problems: debate.setbacks.map(({ round, member, text, failure }) => ({
      round,
      member,
      kind: failure ? "failure" : "schema",
      text,
    })),
    synthesising: thinking.includes(SYNTHESISER),
    result: conclusion?.result ?? null,
    synthesis: conclusion?.markdown ?? null,
    plan: "path" in plan ? plan : debate.frozen,
    reviewed: setup.diff && { tree: setup.diff.tree, files: pathsOf(setup.diff.edits), stale: isStale },
    spend: spendOf(debate),
    cap: capOf(debate),
    transcript: transcript?.files ?? null,
    transcriptError: transcript?.error ?? null,
  }
}

function statusOf({ end, setup }: Debate, next: Next, isRunning: boolean): DebateStatus {
  if (end) return end.cancelled ? "cancelled" : setup.members.length === 0 ? "skipped" : "done"
  return next.type === "ask" ? "waiting" : isRunning ? "running" : "interrupted"
}

/** A person who was asked has read the advice in the question. */
function oneVendorOf({ setup: { oneVendor }, answers }: Debate) {
  const [consent, ...later] = answers.filter(({ effect }) => effect.degraded)
  if (!oneVendor || !consent || later.length > 0 || answers.some(({ choice }) => choice === "backup")) return null
  return { advice: oneVendor.isFirst && !consent.by ? SECOND_VENDOR : null }
}

export function questionOf(next: Next) {
  if (next.type !== "ask") return null
  const { id, kind, title, details, choices } = next.question
  return { id, kind, title, details, choices: choices.map(({ effect: _effect, ...choice }) => choice) }
}

function memberOf(debate: Debate, seat: Seat, round: Round | undefined, thinking: string[]): MemberView {
  const { id, label, name, model, variant, vendor, before, droppedIn } = seat
  function status() {
    if (droppedIn !== null) return "dropped"
    if (thinking.includes(id)) return "thinking"
    if (!round?.pending.includes(seat)) return "done"
    return hasFailed(debate, round.number, seat) ? "failed" : "waiting"
  }
  return {
    id,
    label,
    name,
    model,
    variant,
    vendor,
    replaced: before.at(-1) ?? null,
    status: status(),
    spend: spendOf(debate, id),
  }
}

function roundOf(debate: Debate, { number, title, speakers, pending }: Round): RoundView {
  const complete = pending.length === 0
  const dropped = membersOf(debate).filter(({ droppedIn }) => droppedIn === number)
  const members =
    dropped.length > 0 ? membersOf(debate).filter((seat) => [...speakers, ...dropped].includes(seat)) : speakers
  return {
    number,
    title,
    members: members.map(({ id }) => id),
    turns: speakers.flatMap(({ id }) => turnOf(debate, number, id) ?? []).map((turn) => turnViewOf(debate, turn)),
    complete,
    degraded:
      !oneVendorOf(debate) &&
      debate.answers.some(({ round, effect }) => effect.degraded && effect.member !== SYNTHESISER && round <= number),
    consensus: debate.setup.kind === "panel" && number > 1 && complete ? tallyOf(debate, number) : null,
  }
}

const turnViewOf = (debate: Debate, turn: Turn): TurnView => ({
  member: turn.member,
  consensusReached: null,
  recommendStopping: null,
  verdict: null,
  citations: turn.marks.flatMap(({ citations }) => citations),
  struck: turn.marks.flatMap(({ struck }) => struck),
  check: turn.wantsCheck ? (debate.check?.text ?? null) : null,
  ...formatOf(debate).show(turn),
})
