import type { BundleItem, DebateKind, DebateResult, DebateView, Verdict } from "../../src/protocol/debate-view"
import { Side } from "../../src/protocol/debate-webview"
import { caveatOf, isDegraded } from "../../src/protocol/debate-words"
import { Badge, BUSY, Button, Icon, type Looks, Meter } from "../elements"
import { SeverityMark } from "./findings"
import { send } from "./extension"
import { colourOf, Who } from "./members"
import { Prose, Quoting } from "./prose"
import { goTo } from "./scrolling"
import { Section } from "./section"

type ResultOf<Type> = Extract<DebateResult, { type: Type }>

export const RESULT_TITLES: Record<DebateKind, string> = {
  panel: "Synthesis",
  hyperplan: "Result",
  plan: "Verdict",
  diff: "Verdict",
}

export const VERDICT_LOOKS: Record<Verdict, Required<Looks>> = {
  PASS: { icon: "check", tone: "info" },
  FIX: { icon: "tools", tone: "error" },
  ESCALATE: { icon: "person", tone: "warning" },
}

const BUNDLE_TITLES = {
  constraints: "Hard constraints",
  decisions: "Decisions",
  risks: "Risks",
  questions: "Open questions",
}

export function Caveat({ view }: { view: DebateView }) {
  const caveat = caveatOf(view)
  const looks: Looks = isDegraded(view) ? { icon: "warning", tone: "warning" } : {}
  return caveat && <Badge {...looks}>{caveat}</Badge>
}

export function Result({ view, draft }: { view: DebateView; draft: string | undefined }) {
  const { result, synthesis } = view
  const writing = !result && view.synthesising && view.status === "running"
  if (!result && !writing) return null
  const text = synthesis ?? draft ?? ""
  const prose = <Quoting view={view} text={text} arriving={writing} />
  const structured = result?.type === "bundle" || result?.type === "verdict"
  return (
    <section id="result" class="result" tabIndex={-1} aria-labelledby="result-title">
      <h2 id="result-title">
        <Icon name={writing ? BUSY : "law"} /> {RESULT_TITLES[view.kind]}
        <Caveat view={view} />
      </h2>
      {result?.type === "bundle" && <Bundle view={view} bundle={result} />}
      {result?.type === "verdict" && <Ruling view={view} ruling={result} />}
      {structured ? (
        <Section id="full-result" class="aside" summary="As OpenCode received it" closed>
          {prose}
        </Section>
      ) : (
        prose
      )}
      {result?.type === "skipped" && (
        <p>
          <Button label="Run all five critics" onPress={() => send({ type: "force" })} />
        </p>
      )}
    </section>
  )
}

const FindingLink = ({ id }: { id: string }) => (
  <button class="link" aria-label={`Go to finding ${id}`} onClick={() => ["findings", `finding-${id}`].forEach(goTo)}>
    {id}
  </button>
)

const Bundle = ({ view, bundle }: { view: DebateView; bundle: ResultOf<"bundle"> }) => (
  <>
    <div class="score">
      <p>
        <strong>{bundle.confidence}</strong> of 100 confidence{" "}
        <span class="muted">· complexity {bundle.complexity}</span>
      </p>
      <Meter label="Confidence" percent={bundle.confidence} />
    </div>
    <div class="bundle">
      {Object.entries(BUNDLE_TITLES).map(([part, title]) => (
        <BundlePart key={part} view={view} title={title} items={bundle[part as keyof typeof BUNDLE_TITLES]} />
      ))}
    </div>
  </>
)

const BundlePart = ({ view, title, items }: { view: DebateView; title: string; items: BundleItem[] }) => (
  <div>
    <h3>
      {title} <span class="muted">{items.length || "none"}</span>
    </h3>
    {items.map(({ finding, text, severity, provenance }, index) => (
      <div key={index} class="item">
        <SeverityMark severity={severity} />
        <div>
          <Quoting view={view} text={text} />
          <p class="provenance">
            <FindingLink id={finding} /> {provenance}
          </p>
        </div>
      </div>
    ))}
  </div>
)

function Ruling({ view, ruling }: { view: DebateView; ruling: ResultOf<"verdict"> }) {
  const { plan, reviewed, kind } = view
  return (
    <>
      <div class="ruling">
        <strong class={reviewed?.stale ? "plain" : VERDICT_LOOKS[ruling.verdict].tone}>
          {ruling.verdict}
          {reviewed?.stale && " (stale)"}
        </strong>
        <Prose text={ruling.reason} />
      </div>
      {plan && (
        <p class="note">
          <Icon name="lock" />
          <span>
            {kind === "plan" ? "Frozen as " : "Held against "}
            <button
              class="citation"
              title={`SHA-256 ${plan.hash}`}
              onClick={() => send({ type: "open", what: "plan" })}
            >
              {plan.path}
            </button>
            {plan.degraded && (view.oneVendor ? ", which no other vendor reviewed" : ", a DEGRADED plan")}
          </span>
        </p>
      )}
      {reviewed && (
        <p class="note">
          <Icon name="diff-multiple" />
          <span>Covers {reviewed.files.join(", ")}</span>
        </p>
      )}
      {ruling.deadlocks.map((deadlock) => (
        <Deadlock key={deadlock.finding} view={view} deadlock={deadlock} />
      ))}
    </>
  )
}

const Deadlock = ({ view, deadlock }: { view: DebateView; deadlock: ResultOf<"verdict">["deadlocks"][number] }) => (
  <div class="deadlock">
    <h3>
      {deadlock.ruling ? `You sided with the ${deadlock.ruling}` : "Yours to settle"}:{" "}
      <FindingLink id={deadlock.finding} />
    </h3>
    <Quoting view={view} text={deadlock.claim} />
    <div class="columns of-2">
      {Side.options.map((side) => (
        <article key={side} class={`turn ${colourOf(view, side)}`}>
          <h3>
            <Who view={view} id={side} /> <span class="muted">The {side}'s position</span>
          </h3>
          <Quoting view={view} text={deadlock[side]} />
          {!deadlock.ruling && (
            <footer>
              <Button
                label={`Side with the ${side}`}
                onPress={() => send({ type: "take-side", finding: deadlock.finding, side })}
              />
            </footer>
          )}
        </article>
      ))}
    </div>
  </div>
)
