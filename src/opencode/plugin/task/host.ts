import { randomUUID } from "node:crypto"
import { messageOf } from "../../../base/errors"
import { thisProcess } from "../../../base/process/owner"
import type { Order } from "../../../protocol/task"
import { orderOf, TASK_COMMANDS, TASK_ID } from "../../../runs/task/command-line"
import { describeTask, titleOf, viewOf } from "../../../runs/task/view"
import { hasInterface, isSingleRun, type PluginContext, tellUser } from "../context"
import type { DebateHost } from "../debate/host"
import type { Hooks, MessageInfo, Part } from "../opencode"
import { addNote, Handled, relayed, SlashCommands } from "../slash-commands"
import type { TurnEnd } from "../turn-ends"
import { TaskRun } from "./run"
import { type Opening, SessionSeat } from "./seat"

/** `opencode run "/parallax ..."` sends plain text, and so may the prompt that an interface starts with. */
const isSafeAsText = (name: string, args: string) =>
  (name === "parallax" && isSingleRun) || (name === "task-resume" && TASK_ID.test(args))

/** The guided flow in one OpenCode instance: its commands, and its one run. */
export class TaskHost {
  private readonly commands
  /** Sessions whose turn only passes a result on. */
  private readonly relaying = new Set<string>()
  private run: TaskRun | null = null
  private noting: Promise<unknown> = Promise.resolve()

  constructor(
    private readonly context: PluginContext,
    private readonly debates: DebateHost,
  ) {
    this.commands = new SlashCommands(context, TASK_COMMANDS, isSafeAsText)
    context.turnEnds.onCancelBetweenTurns((session) => session === this.run?.seat.session && this.run.onCancel())
    context.turnEnds.listen((end) => this.onTurnEnd(end))
  }

  around(hooks: Hooks): Hooks {
    return {
      ...this.commands.around(hooks),
      "chat.message": async (input, output) => {
        await this.onPrompt(output.message, output.parts)
        await hooks["chat.message"]?.(input, output)
      },
      dispose: async () => {
        await hooks.dispose?.()
        await Promise.allSettled([this.run?.over, this.noting])
      },
    }
  }

  /** Comes before anything else is disposed, since a turn that ends then is no cancel. A single run ends by itself. */
  close() {
    if (!isSingleRun) this.run?.close()
  }

  /** Goes on at the editor's request, in the task's own session if this OpenCode has it. */
  async takeUp() {
    const { client, local } = this.context
    const task = await local.tasks.store.newest()
    if (!task || viewOf(task, null).status !== "interrupted") return
    const known = task.session ? (await client.session.get({ path: { id: task.session } })).data : undefined
    const info =
      known && !known.parentID ? known : (await client.session.create({ body: { title: titleOf(task) } })).data
    if (!info) throw new Error("OpenCode could not open a session for the task.")
    const runner = { run: randomUUID(), owner: thisProcess() }
    if (!(await local.tasks.takeUp({ runner, session: info.id }))) return
    void this.begin(runner.run, new SessionSeat(this.context, this.debates, { session: info.id, shown: info.id }))
    await client.tui.publish({ body: { type: "tui.session.select", properties: { sessionID: info.id } } })
  }

  private async onPrompt(message: MessageInfo, parts: Part[]) {
    if (parts.some(({ metadata }) => metadata?.parallax ?? metadata?.parallaxStage)) return
    const obey: Parameters<typeof this.commands.onPrompt>[2] = (name, args, part) =>
      this.obey(orderOf(name, args), message, parts, part)
    if ((await this.commands.onPrompt(message, parts, obey)) || message.agent !== "parallax") return
    // The hold does not depend on this note.
    const hold = await this.context.engine.ask("taskHold", { session: message.sessionID }).catch(() => null)
    if (hold?.text) addNote(message, parts, "t", `Parallax: ${hold.text}`)
  }

  private async obey(order: Order, message: MessageInfo, parts: Part[], typed: Part) {
    const opening = await this.open(order, message.sessionID)
    if (opening.type === "turn") return addNote(message, parts, "t", opening.prompt)
    // `parallax task` reads the result from the log, and sets this.
    if (opening.type === "busy" || hasInterface || process.env.PARALLAX_TASK_QUIET)
      throw new Handled("Parallax has taken the command over.")
    typed.text = relayed(opening.text)
    this.relaying.add(message.sessionID)
  }

  private async open(order: Order, shown: string): Promise<Opening> {
    const { local } = this.context
    if (order.type === "pause" || order.type === "drop") {
      const text = describeTask(viewOf(await local.tasks.order(order), null))
      tellUser(this.context, text.split("\n", 1)[0] ?? "", "info")
      return { type: "report", text }
    }
    // `opencode run` exits after one turn, so anything more than a plan is done in a child, while the message waits.
    const isOneTurn = order.type === "start" && !order.noPlan && !order.debate
    const session = isSingleRun && !isOneTurn ? await this.childOf(shown) : shown
    const runner = { run: randomUUID(), owner: thisProcess() }
    await local.tasks.order(order, { runner, session })
    return new Promise((open, fail) => {
      this.begin(runner.run, new SessionSeat(this.context, this.debates, { session, shown, open })).catch(fail)
    })
  }

  private async childOf(parentID: string) {
    const { session } = this.context.client
    const permission = (await session.get({ path: { id: parentID } })).data?.permission
    const { data } = await session.create({ body: { parentID, title: "Parallax task", permission } })
    if (data) return data.id
    throw new Error("OpenCode could not open a session for the task.")
  }

  private begin(id: string, seat: SessionSeat) {
    this.run?.close()
    const { over } = (this.run = new TaskRun(this.context, this.debates, id, seat))
    over.then(
      () => seat.abandon(),
      (error: unknown) => tellUser(this.context, `Parallax: ${messageOf(error)}`, "error"),
    )
    return over
  }

  private onTurnEnd({ session, text, stop }: TurnEnd) {
    if (this.relaying.delete(session) || stop || (this.run?.hasTurn && this.run.seat.session === session)) return
    this.noting = this.context.engine
      .ask("noteReplyToUser", { session, text })
      .catch((error: unknown) => tellUser(this.context, `Parallax: ${messageOf(error)}`, "error"))
  }
}
