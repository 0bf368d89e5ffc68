import type { ComponentChildren } from "preact"
import { useState } from "preact/hooks"
import { Icon } from "../elements"
import { remember, remembered } from "./extension"

interface Props {
  id: string
  class?: string
  summary: ComponentChildren
  closed?: boolean
  children: ComponentChildren
}

/** A part of the page that folds, and stays as the user left it. */
export function Section({ id, class: kind = "section", summary, closed = false, children }: Props) {
  const [chosen, choose] = useState(() => remembered()?.open[id])
  const open = chosen ?? !closed
  function toggled(now: boolean) {
    if (now === open) return
    choose(now)
    remember({ open: { ...remembered()?.open, [id]: now } })
  }
  return (
    <details id={id} class={kind} open={open} onToggle={(event) => toggled(event.currentTarget.open)}>
      <summary>
        <Icon name={open ? "chevron-down" : "chevron-right"} />
        {summary}
      </summary>
      {children}
    </details>
  )
}
