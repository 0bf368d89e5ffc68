import { appendLines, linesFrom } from "../../base/files/lines"
import type { Sealer } from "../../base/log/seal"
import { ChangeEvent } from "../../protocol/workspace"
import type { Paths } from "./paths"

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
