import { useEffect, useState } from "preact/hooks"
import type { LiveTurn } from "../../src/protocol/debate-view"
import { Icon } from "../elements"

const SILENT_AFTER_MS = 10_000

const span = (ms: number) =>
  ms < 90_000 ? `${Math.max(0, Math.round(ms / 1000))} s` : `${Math.round(ms / 60_000)} min`

/** Why no words come: the provider has turned the call away, or says nothing. It keeps the time on its own clock. */
export function Delay({ turn }: { turn: LiveTurn }) {
  const [ticks, setTicks] = useState(0)
  useEffect(() => {
    const began = Date.now()
    setTicks(0)
    const timer = setInterval(() => setTicks(Date.now() - began), 1000)
    return () => clearInterval(timer)
  }, [turn.silentMs, turn.text])
  const silentMs = turn.silentMs + ticks
  if (!turn.refusal && silentMs < SILENT_AFTER_MS) return null
  const why = turn.refusal
    ? `${turn.refusal.replace(/\.$/, "")}. It will be tried again`
    : `No word for ${span(silentMs)}`
  return (
    <p class="note delay">
      <Icon name="watch" />
      <span>
        {why}. Its time is up in {span(turn.leftMs - ticks)}.
      </span>
    </p>
  )
}
