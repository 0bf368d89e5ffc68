import { useMemo } from "preact/hooks"
import type { DebateView } from "../../src/protocol/debate-view"
import { soundCitations } from "../../src/protocol/debate-words"
import { send } from "./extension"
import { type Marks, markup } from "./markup"

/** The only place where a model's text becomes HTML. */
export function Prose({ text, citations, struck, arriving }: Marks & { text: string; arriving?: boolean }) {
  const html = useMemo(() => markup(text, { citations, struck }), [text, JSON.stringify([citations, struck])])

  function clicked(event: MouseEvent) {
    const button = (event.target as Element).closest<HTMLElement>("[data-citation]")
    const citation = button && citations?.[Number(button.dataset.citation)]
    if (!citation) return
    // A citation inside a link must not follow that link too.
    event.preventDefault()
    event.stopPropagation()
    send({ type: "open-citation", path: citation.path, line: citation.line, endLine: citation.endLine })
  }
  return (
    <div class={arriving ? "prose arriving" : "prose"} onClick={clicked} dangerouslySetInnerHTML={{ __html: html }} />
  )
}

/** Text with no citations of its own, such as a synthesis. Those that it repeats from the turns open their files. */
export function Quoting({ view, text, arriving }: { view: DebateView; text: string; arriving?: boolean }) {
  const repeated = soundCitations(view).filter(({ written }) =>
    text
      .split(written)
      .slice(1)
      .some((rest) => !/^(\d|-\d)/.test(rest)),
  )
  return <Prose text={text} citations={repeated} arriving={arriving} />
}
