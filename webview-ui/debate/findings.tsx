import { type DebateView, type Fate, FATE_WORDS, type FindingView, Severity } from "../../src/protocol/debate-view"
import { Badge, Icon, type Looks } from "../elements"
import { Who } from "./members"
import { Prose, Quoting } from "./prose"
import { Section } from "./section"

const SEVERITY_LOOKS: Record<Severity, Required<Looks>> = {
  critical: { icon: "error", tone: "error" },
  major: { icon: "warning", tone: "warning" },
  minor: { icon: "info", tone: "info" },
}

const FATE_LOOKS: Record<Fate, Looks> = {
  open: { icon: "circle-large-outline" },
  unchallenged: { icon: "check", tone: "info" },
  defended: { icon: "shield", tone: "info" },
  refined: { icon: "edit", tone: "info" },
  conceded: { icon: "discard" },
  accepted: { icon: "check", tone: "info" },
  contested: { icon: "git-compare", tone: "warning" },
  escalated: { icon: "person", tone: "warning" },
  struck: { icon: "circle-slash" },
}

export const SeverityMark = ({ severity }: { severity: Severity }) => (
  <span class={`severity ${SEVERITY_LOOKS[severity].tone}`} role="img" aria-label={severity} title={severity}>
    <Icon name={SEVERITY_LOOKS[severity].icon} />
  </span>
)

const rank = ({ survives, severity }: FindingView) => Severity.options.indexOf(severity) + (survives ? 0 : 10)

export function Findings({ view }: { view: DebateView }) {
  const { findings } = view
  if (!findings.length) return null
  const summary = (
    <h2>
      Findings{" "}
      <span class="muted">
        {findings.filter(({ survives }) => survives).length} of {findings.length} standing
      </span>
    </h2>
  )
  return (
    <Section id="findings" summary={summary}>
      <ul class="findings">
        {findings
          .toSorted((a, b) => rank(a) - rank(b))
          .map((finding) => (
            <Finding key={finding.id} view={view} finding={finding} />
          ))}
      </ul>
    </Section>
  )
}

function Finding({ view, finding }: { view: DebateView; finding: FindingView }) {
  const { id, severity, fate, history, citations } = finding
  return (
    <li id={`finding-${id}`} tabIndex={-1} class={finding.survives ? "finding" : "finding fallen"}>
      <SeverityMark severity={severity} />
      <div>
        <p class="byline">
          <strong>{id}</strong> <span class="muted">{severity}</span> <Who view={view} id={finding.member} />
          <span class="badges">
            {finding.departure && <Badge tone="warning">Departs from the plan</Badge>}
            <Badge {...FATE_LOOKS[fate]}>{FATE_WORDS[fate]}</Badge>
          </span>
        </p>
        <div class="claim">
          <Prose text={finding.claim} citations={citations} />
        </div>
        {finding.remedy && finding.survives && (
          <div class="remedy">
            <Icon name="lightbulb" />
            <Quoting view={view} text={finding.remedy} />
          </div>
        )}
        {history.length > 0 && (
          <Section id={`history-${id}`} class="aside" summary={history.map(({ action }) => action).join(" → ")} closed>
            {history.map(({ round, member, action, text }, index) => (
              <div key={index} class="event">
                <Who view={view} id={member} />{" "}
                <span class="muted">
                  {action} in round {round}
                </span>
                <Quoting view={view} text={text} />
              </div>
            ))}
          </Section>
        )}
      </div>
    </li>
  )
}
