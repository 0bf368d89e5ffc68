import { DEBATE_STATUS_WORDS, type DebateStatus, type DebateView, KIND_WORDS } from "../../src/protocol/debate-view"
import { costWords, dollars, isDegraded, outcomeWords, tokenWords } from "../../src/protocol/debate-words"
import { Badge, BUSY, type Looks, Meter, Notice } from "../elements"
import type { Shown } from "./debate"
import { withLiveSpend } from "./members"
import { Prose } from "./prose"
import { VERDICT_LOOKS } from "./result"
import { Section } from "./section"

const LONGEST_HEADING = 160

const STATUS_LOOKS: Record<DebateStatus, Looks> = {
  running: { icon: BUSY, tone: "info" },
  waiting: { icon: "question", tone: "warning" },
  interrupted: { icon: "debug-pause", tone: "warning" },
  done: { icon: "check" },
  skipped: { icon: "debug-step-over" },
  cancelled: { icon: "circle-slash" },
}

function outcomeLooks({ status, result, consensus }: DebateView): Looks {
  if (status !== "done") return STATUS_LOOKS[status]
  if (result?.type === "verdict") return VERDICT_LOOKS[result.verdict]
  if (result?.type === "bundle") return { icon: "dashboard", tone: "info" }
  if (consensus === null) return STATUS_LOOKS.done
  return consensus === "Yes" ? { icon: "check-all", tone: "info" } : { icon: "git-compare", tone: "warning" }
}

export function Header({ view, live }: Shown) {
  const started = new Date(view.startedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })
  const subject = view.kind === "hyperplan" || view.kind === "plan" ? "Plan" : "Topic"
  const topic = view.topic.trim()
  const title = topic && topic.length <= LONGEST_HEADING && !topic.includes("\n") ? topic : view.title
  return (
    <header>
      <div class="heading">
        <p class="eyebrow">
          {[KIND_WORDS[view.kind], view.set && `${view.set} set`, started].filter(Boolean).join(" · ")}
        </p>
        <h1>{title}</h1>
        <div class="badges" role="status">
          <Badge {...outcomeLooks(view)}>
            {view.status === "running" && !view.synthesising && !view.starting
              ? DEBATE_STATUS_WORDS.running
              : outcomeWords(view)}
          </Badge>
          {view.stopReason && <Badge icon="stop-circle">{view.stopReason}</Badge>}
        </div>
      </div>
      <Budget view={view} live={live} />
      {topic && topic !== title && (
        <Section id="topic" class="aside topic" summary={subject} closed>
          <Prose text={view.topic} />
        </Section>
      )}
    </header>
  )
}

function Budget({ view: { spend: settled, cap }, live }: Shown) {
  const spend = withLiveSpend(settled, live)
  const unpriced = spend.unpricedTokens > 0 && spend.cost < 0.01
  const used = Math.min(1, Math.max(spend.cost / cap.cost, spend.unpricedTokens / cap.unpricedTokens) || 0)
  return (
    <div class="budget">
      <p>
        <strong>{unpriced ? tokenWords(spend.tokens) : costWords(spend)}</strong> of{" "}
        {unpriced ? tokenWords(cap.unpricedTokens).replace(" tokens", "") : dollars(cap.cost)}
      </p>
      <Meter label="Share of the cap spent" percent={used * 100} />
      <p>{unpriced ? costWords(spend) : tokenWords(spend.tokens)}</p>
    </div>
  )
}

export const Notices = ({ view }: { view: DebateView }) => (
  <>
    {isDegraded(view) && (
      <Notice>
        <strong>DEGRADED.</strong> {view.degraded}
      </Notice>
    )}
    {view.oneVendor?.advice && (
      <Notice icon="info" tone="plain">
        <strong>The reviewer is from the same vendor.</strong> {view.oneVendor.advice}
      </Notice>
    )}
    {view.reviewed?.stale && (
      <Notice icon="history" tone="plain">
        <strong>Stale.</strong> The files have changed since this review, so it says nothing about them as they are now.
      </Notice>
    )}
    {view.status === "interrupted" && (
      <Notice icon="debug-pause" tone="plain">
        Nothing is running this debate. Resume goes on from here, and finished turns are not paid for again.
      </Notice>
    )}
    {view.transcriptError !== null && (
      <Notice icon="error" tone="error">
        <strong>The transcript is incomplete.</strong> {view.transcriptError}
      </Notice>
    )}
  </>
)
