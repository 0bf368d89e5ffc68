import type { DebateView } from "../../src/protocol/debate-view"
import { Icon } from "../elements"
import { nameOf } from "./members"
import { Section } from "./section"

/** What went wrong on the way, and who decided what. */
export function Record({ view }: { view: DebateView }) {
  const entries = [
    ...view.problems.map(({ round, member, kind, text }) => ({
      round,
      text,
      who: nameOf(view, member),
      icon: kind === "schema" ? "json" : "error",
    })),
    ...view.decisions.map(({ round, by, text }) => ({
      round,
      text,
      who: by ? "You" : "Parallax",
      icon: by ? "person" : "gear",
    })),
  ].toSorted((a, b) => a.round - b.round)
  if (!entries.length) return null
  const summary = (
    <h2>
      Decisions and problems <span class="muted">{entries.length}</span>
    </h2>
  )
  return (
    <Section id="record" summary={summary} closed>
      {entries.map(({ round, text, who, icon }, index) => (
        <p key={index} class="note">
          <Icon name={icon} />
          <span>
            <strong>
              {who}
              {round > 0 && `, round ${round}`}.
            </strong>{" "}
            {text}
          </span>
        </p>
      ))}
    </Section>
  )
}
