import { hasInterface, isSingleRun, type PluginContext, tellUser } from "../context"
import type { DebateHost } from "../debate/host"

/** What becomes of the message that held the command: a stage's turn, nothing, or a result to pass on. */
export type Opening = { type: "turn"; prompt: string } | { type: "busy" } | { type: "report"; text: string }

interface Place {
  /** Where the turns are taken, and the session that the user sees. They differ only under `opencode run`. */
  session: string
  shown: string
  /** Set while the user's message waits to hear what it is. */
  open?: (opening: Opening) => void
}

/** Where a run's messages go. */
export class SessionSeat {
  readonly session: string
  readonly shown: string
  private open: Place["open"]

  constructor(
    private readonly context: PluginContext,
    private readonly debates: DebateHost,
    place: Place,
  ) {
    this.session = place.session
    this.shown = place.shown
    this.open = place.open
  }

  /** Begins a turn of the `parallax` agent. The user sees the title, and the model the prompt too. */
  async send(title: string, prompt: string) {
    const { client, sessions } = this.context
    if (isSingleRun) tellUser(this.context, `Parallax: ${title}`, "info")
    if (this.session === this.shown && this.opens({ type: "turn", prompt })) return
    const parts = [
      { type: "text", text: title, metadata: { parallaxStage: true } },
      { type: "text", text: prompt, synthetic: true },
    ]
    const body = { ...sessions.settingsOf(this.shown), agent: "parallax", parts }
    const { error } = await client.session.promptAsync({ path: { id: this.session }, body })
    if (error) throw new Error(`OpenCode refused the stage's message: ${JSON.stringify(error)}`)
  }

  /** Says what takes a while and needs no turn. */
  busy(text: string) {
    tellUser(this.context, text, "info")
    if (hasInterface) this.opens({ type: "busy" })
  }

  /** Says where the task has come to rest. It calls no model. */
  async report(text: string) {
    if (!text) return
    tellUser(this.context, isSingleRun ? text : (text.split("\n", 1)[0] ?? ""), "info")
    const isPassedOn = this.opens({ type: "report", text }) && !hasInterface
    // In the middle of a turn, the agent would take it for the user's next request.
    if (!isPassedOn && !isSingleRun && !this.context.turnEnds.isBusy(this.shown))
      await this.debates.post(this.shown, text, { ignored: true })
  }

  /** The run is over, so a message that still waits has nothing to become. */
  abandon() {
    this.opens({ type: "busy" })
  }

  private opens(opening: Opening) {
    const { open } = this
    this.open = undefined
    open?.(opening)
    return open !== undefined
  }
}
