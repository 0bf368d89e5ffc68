import type { DebateView } from "../../src/protocol/debate-view"
import { isOver } from "../../src/protocol/debate-words"
import { BUSY, Button, Icon, IconButton } from "../elements"
import { send } from "./extension"
import { Caveat, RESULT_TITLES } from "./result"
import { goTo } from "./scrolling"

const STEP_ICONS = { done: "check", active: BUSY, paused: "debug-pause", ahead: "circle-small" }

interface Step {
  id: string
  label: string
  short: string
  state: keyof typeof STEP_ICONS
}

function stepsOf({ rounds, maxRounds, status, synthesising, result, kind }: DebateView): Step[] {
  const unfinished = status === "running" ? "active" : "paused"
  const planned = synthesising || isOver(status) ? rounds.length : Math.max(maxRounds, rounds.length)
  const steps = Array.from({ length: planned }, (_, index): Step => {
    const round = rounds[index]
    const state = !round ? "ahead" : round.complete ? "done" : unfinished
    return { id: `round-${index + 1}`, label: `Round ${index + 1}`, short: String(index + 1), state }
  })
  const label = RESULT_TITLES[kind]
  const state = result ? "done" : synthesising && status === "running" ? "active" : "ahead"
  return [...steps, { id: "result", label, short: label, state }]
}

/** Stays at the top of the page: how far the debate is, and what can be done with it. */
export function Progress({ view }: { view: DebateView }) {
  const steps = stepsOf(view)
  return (
    <div class="progress">
      <nav aria-label="Steps" class={steps.length > 5 ? "many" : undefined}>
        {steps.map(({ id, label, short, state }) => (
          <button
            key={id}
            class={`step ${state}`}
            aria-label={`${label}, ${state}`}
            disabled={state === "ahead"}
            onClick={() => goTo(id)}
          >
            <Icon name={STEP_ICONS[state]} />
            <span class="long">{label}</span>
            <span class="short">{short}</span>
          </button>
        ))}
      </nav>
      <div class="actions">
        <Caveat view={view} />
        {view.status === "interrupted" && <Button primary label="Resume" onPress={() => send({ type: "resume" })} />}
        {!isOver(view.status) && (
          <Button label="Cancel" spoken="Cancel the debate" onPress={() => send({ type: "cancel" })} />
        )}
        {view.synthesis !== null && (
          <IconButton icon="copy" label="Copy the result" onPress={() => send({ type: "copy-result" })} />
        )}
        {view.transcript && (
          <IconButton
            icon="go-to-file"
            label="Open the transcript"
            onPress={() => send({ type: "open", what: "transcript" })}
          />
        )}
      </div>
      {view.status === "running" && <vscode-progress-bar indeterminate aria-label="The debate is running" />}
    </div>
  )
}
