import { ParallaxError } from "../../base/errors"
import type { Workspace } from "../../core/journal/workspace"
import type { DebateView, LiveTurn } from "../../protocol/debate-view"
import type { Side } from "../../protocol/debate-webview"
import type { MemberSets } from "../../protocol/member-sets"
import { answerEvents, endedEvent } from "./answers"
import { LiveTurns } from "./live"
import { nextOf } from "./next"
import { providersOf } from "./questions"
import { recordRuling } from "./rulings"
import { readSets, saveSets } from "./sets"
import { DebateStore } from "./store"

/** A person's side of debates. src/protocol/debate-view.ts describes it. */
export class Debates {
  readonly store: DebateStore
  readonly liveTurns = new LiveTurns()

  constructor(private readonly workspace: Workspace) {
    this.store = new DebateStore(workspace)
  }

  async list(): Promise<DebateView[]> {
    return this.store.views(await this.store.all())
  }

  async get(id: string): Promise<DebateView> {
    return this.store.view(await this.store.find(id))
  }

  watch(listener: () => void) {
    return this.store.watch(listener)
  }

  onLive(listener: (live: LiveTurn) => void) {
    return this.liveTurns.subscribe(listener)
  }

  live(id: string) {
    return this.liveTurns.of(id)
  }

  async answer(id: string, questionId: string, choice: string): Promise<void> {
    const { setup } = await this.store.find(id)
    await this.store.transact(setup.id, async (draft) => {
      const next = nextOf(draft.state)
      if (next.type !== "ask" || next.question.id !== questionId)
        throw new ParallaxError("That question is no longer open. Look at the debate again.", "CONFLICT")
      draft.append(...answerEvents(draft.state, next.question, choice, "user"))
      if (next.question.kind !== "providers" || draft.state.end) return
      const providers = providersOf(draft.state)
      await this.store.consents.transact((consents) => consents.append({ type: "allowed", providers }))
    })
  }

  rule(id: string, finding: string, side: Side) {
    return recordRuling(this.store, id, finding, side)
  }

  async cancel(id: string): Promise<void> {
    const { setup } = await this.store.find(id)
    await this.store.transact(setup.id, (draft) => draft.state.end ?? draft.append(endedEvent(true, null)))
  }

  sets() {
    return readSets(this.workspace.paths)
  }

  async saveSets(sets: MemberSets, scope: "project" | "user") {
    if (scope === "project") await this.workspace.ensureStateFolder()
    return saveSets(this.workspace.paths, sets, scope)
  }
}
