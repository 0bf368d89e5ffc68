import { useState } from "preact/hooks"
import type { QuestionView } from "../../src/protocol/debate-view"
import { Button, Icon } from "../elements"
import { send } from "./extension"

const ICONS: Record<QuestionView["kind"], string> = {
  providers: "shield",
  failure: "warning",
  continuation: "question",
  cap: "credit-card",
}

/** It never takes the keyboard, so a stray key cannot consent to anything. */
export function Question({ question }: { question: QuestionView }) {
  const answer = (choice: string) => send({ type: "answer", question: question.id, choice })
  return (
    <section
      id="question"
      class={`question ${question.kind === "failure" ? "warning" : "info"}`}
      aria-labelledby="asked"
    >
      <h2 id="asked">
        <Icon name={ICONS[question.kind]} /> <span role="alert">{question.title}</span>
      </h2>
      {question.details.map((text) => (
        <p key={text}>{text}</p>
      ))}
      <div class="choices">
        {question.choices.map(({ id, label, detail, recommended }) => (
          <div class="choice" key={id}>
            <Button label={label} primary={recommended} onPress={() => answer(id)} />
            <span>
              {recommended && !/recommended/i.test(label) && <strong>Recommended. </strong>}
              {detail}
            </span>
          </div>
        ))}
        {question.kind === "continuation" && <OtherCount answer={answer} />}
      </div>
    </section>
  )
}

function OtherCount({ answer }: { answer: (choice: string) => void }) {
  const [count, setCount] = useState("")
  function submit(event: Event) {
    event.preventDefault()
    answer(String(Number(count)))
  }
  return (
    <form class="choice" onSubmit={submit}>
      <input
        type="number"
        min="1"
        step="1"
        required
        placeholder="Another number"
        aria-label="Number of further rounds"
        aria-describedby="count-hint"
        value={count}
        onInput={(event) => setCount(event.currentTarget.value)}
      />
      <span id="count-hint">Press Enter to add that many rounds.</span>
    </form>
  )
}
