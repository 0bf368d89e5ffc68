import { type DebateView, type LiveTurn, SYNTHESISER } from "../../src/protocol/debate-view"
import { Findings } from "./findings"
import { Header, Notices } from "./header"
import { Members } from "./members"
import { Progress } from "./progress"
import { Question } from "./question"
import { Record } from "./record"
import { Result } from "./result"
import { Round } from "./round"
import { useScrolling } from "./scrolling"

export interface Shown {
  view: DebateView
  live: LiveTurn[]
}

export function Debate({ view, live }: Shown) {
  useScrolling(view)
  return (
    <>
      <Progress view={view} />
      <main>
        <Header view={view} live={live} />
        <Notices view={view} />
        {view.question && <Question key={view.question.id} question={view.question} />}
        <Members view={view} live={live} />
        <Result view={view} draft={live.find(({ member }) => member === SYNTHESISER)?.text} />
        <Findings view={view} />
        {view.rounds.map((round) => (
          <Round key={round.number} view={view} round={round} live={live} />
        ))}
        <Record view={view} />
      </main>
    </>
  )
}
