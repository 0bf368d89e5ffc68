import type { DebateView, RoundView, TurnView } from "../../src/protocol/debate-view"
import { isOver } from "../../src/protocol/debate-words"
import { Badge, BUSY, Icon } from "../elements"
import type { Shown } from "./debate"
import { Delay } from "./delay"
import { colourOf, Who } from "./members"
import { Prose } from "./prose"
import { VERDICT_LOOKS } from "./result"
import { Section } from "./section"

export function Round({ view, round, live }: Shown & { round: RoundView }) {
  const { number, title, consensus } = round
  const speakers = view.members.filter(({ id }) => round.members.includes(id))
  const summary = (
    <>
      <h2>
        Round {number} <span class="muted">{title}</span>
      </h2>
      <span class="badges">
        {round.degraded && <Badge tone="warning">DEGRADED</Badge>}
        {consensus && (
          <>
            <Badge tone={consensus.reached === consensus.of ? "info" : "plain"}>
              {consensus.reached} of {consensus.of} see consensus
            </Badge>
            <Badge tone={consensus.stopping === consensus.of ? "info" : "plain"}>
              {consensus.stopping} of {consensus.of} would stop
            </Badge>
          </>
        )}
      </span>
    </>
  )
  return (
    <Section id={`round-${number}`} summary={summary}>
      <div class={`columns of-${speakers.length}`}>
        {speakers.map(({ id, name, label }) => {
          const turn = round.turns.find(({ member }) => member === id)
          const arriving = turn ? undefined : live.find((each) => each.member === id && each.round === number)
          const draft = arriving?.text
          return (
            <article key={id} class={`turn ${colourOf(view, id)}`} aria-label={`${name}, round ${number}`}>
              <h3>
                <Who view={view} id={id} /> <span class="muted">{label}</span>
              </h3>
              {turn ? (
                <Turn turn={turn} />
              ) : draft ? (
                <Prose text={draft} arriving />
              ) : (
                !arriving?.refusal && <Silence view={view} round={round} id={id} />
              )}
              {arriving && <Delay turn={arriving} />}
            </article>
          )
        })}
      </div>
    </Section>
  )
}

function Turn({ turn }: { turn: TurnView }) {
  const { consensusReached, recommendStopping, verdict } = turn
  return (
    <>
      <Prose text={turn.text} citations={turn.citations} struck={turn.struck} />
      {turn.struck.map(({ claim, reason }, index) => (
        <p key={index} class="note struck" title={claim}>
          <Icon name="circle-slash" />
          <span>
            <strong>Struck.</strong> {reason}
          </span>
        </p>
      ))}
      {turn.check !== null && (
        <p class="note">
          <Icon name="beaker" />
          <span>
            <strong>Check.</strong> {turn.check}
          </span>
        </p>
      )}
      <footer class="badges">
        {verdict && <Badge {...VERDICT_LOOKS[verdict]}>{verdict}</Badge>}
        {consensusReached === true && (
          <Badge icon="check" tone="info">
            Consensus
          </Badge>
        )}
        {consensusReached === false && <Badge icon="git-compare">No consensus</Badge>}
        {recommendStopping === true && <Badge icon="stop-circle">Would stop</Badge>}
        {recommendStopping === false && <Badge icon="arrow-right">Would go on</Badge>}
      </footer>
    </>
  )
}

function Silence({ view, round, id }: { view: DebateView; round: RoundView; id: string }) {
  const status = view.members.find((member) => member.id === id)?.status
  const failure = view.problems.findLast((problem) => problem.member === id && problem.round === round.number)
  const expected = !round.complete && !isOver(view.status)
  const [icon, words] =
    expected && status === "thinking"
      ? [BUSY, failure ? `Trying again. Last time: ${failure.text}` : "Thinking…"]
      : expected && status === "waiting"
        ? ["ellipsis", "Waiting to speak"]
        : failure
          ? ["error", `Failed. ${failure.text}`]
          : ["circle-slash", "No reply."]
  const isAskedLater = expected && status === "failed" && view.status === "running" && !view.starting
  return (
    <p class="note silence">
      <Icon name={icon} />{" "}
      <span>
        {words}
        {isAskedLater && (
          <>
            <br />
            You are asked how to go on once the others have finished.
          </>
        )}
      </span>
    </p>
  )
}
