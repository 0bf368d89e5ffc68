import { ChangeEvent } from "../../protocol/workspace"
import { appendLines, linesFrom } from "./lines"
import type { Paths } from "./paths"
import type { Sealer } from "./seal"

/** `.parallax/sessions/<id>.jsonl`: what became of each change in one session. */
export async function appendToSessionLogs(paths: Paths, sealer: Sealer, events: ChangeEvent[]) {
  for (const event of events) {
    await appendLines(paths.session(event.session), () => [sealer.seal({ format: 1, ...event })])
  }
}

export async function readSessionLog(paths: Paths, sealer: Sealer, session: string): Promise<ChangeEvent[]> {
  const events: ChangeEvent[] = []
  for await (const { text } of linesFrom(paths.session(session))) {
    const event = ChangeEvent.safeParse(sealer.open(text)).data
    if (event?.session === session) events.push(event)
  }
  return events
}
