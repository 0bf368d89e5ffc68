import type { Params } from "../../protocol/requests"
import type { RunContext } from "../driver"

/** Tells the editor how one call is getting on: its text so far, its last sign of life, and a refusal that holds it up. */
export class Showing {
  private text = ""

  constructor(
    private readonly context: RunContext,
    private readonly call: Omit<Params<"showDebateText">, "text" | "refusal">,
  ) {}

  /** Returns how to stop. */
  follow(session: string) {
    this.show("")
    return this.context.host.watch(session, (event) => {
      if (event.type === "retry") this.show("", event.failure.message)
      if (event.type === "step" && event.step.usage.tokens > 0) this.show(this.text)
    })
  }

  show(text: string, refusal?: string) {
    const { engine } = this.context
    this.text = text
    if (engine.hasEditor) engine.ask("showDebateText", { ...this.call, text, refusal }).catch(() => {})
  }
}
