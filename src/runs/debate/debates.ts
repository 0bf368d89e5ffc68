import type { Workspace } from "../../core/journal/workspace"
import type { Debate } from "../../protocol/debate"
import { type DebateView, type LiveTurn, OTHER_MEMBERS } from "../../protocol/debate-view"
import type { Side } from "../../protocol/debate-webview"
import type { MemberSets } from "../../protocol/member-sets"
import type { ConnectedModel } from "../../protocol/models"
import type { Starter } from "../../protocol/starter"
import { startingNow } from "../starting"
import { answerEvents, idOf, requireRepeat } from "./answers"
import { LiveTurns } from "./live"
import { nextOf } from "./next"
import { providersOf } from "./questions"
import { recordRuling } from "./rulings"
import { readSets, saveSets } from "./sets"
import { reseatEvents } from "./start"
import { DebateStore } from "./store"

/** A person's side of debates. src/protocol/debate-view.ts describes it. */
export class Debates {
  readonly store: DebateStore
  readonly liveTurns = new LiveTurns()

  constructor(
    private readonly workspace: Workspace,
    private readonly onRuling?: (debate: Debate) => Promise<unknown>,
  ) {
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

  /**
   * A null `question` is the open one, or else the last. The same answer again is no error, since a click may come twice.
   * `models` tell the names and prices of other members.
   */
  async answer(id: string, question: string | null, choice: string, models: ConnectedModel[] = []): Promise<void> {
    const { setup } = await this.store.find(id)
    await this.store.transact(setup.id, async (draft) => {
      const next = nextOf(draft.state)
      if (next.type !== "ask" || next.question.id !== (question ?? next.question.id))
        return requireRepeat(draft.state, question, choice)
      const isConsent = next.question.kind === "providers"
      const answered = answerEvents(draft.state, next.question, choice, "user")
      if (isConsent && idOf(choice) === OTHER_MEMBERS)
        return draft.append(...(await reseatEvents(this.store, draft.state, models)), ...answered)
      draft.append(...answered)
      if (!isConsent || draft.state.end) return
      const providers = providersOf(draft.state)
      await this.store.consents.transact((consents) => consents.append({ type: "allowed", providers }))
    })
  }

  /** Until `bring` has failed or said that no OpenCode comes, the debate reads as starting and not as interrupted. */
  async whileStarting(id: string, bring: () => Promise<boolean>): Promise<boolean> {
    const mark = (starter: Starter | null) =>
      this.store.transact(id, (draft) => draft.state.end ?? draft.append({ type: "starting", starter }))
    await mark(startingNow())
    let isComing = false
    try {
      isComing = await bring()
      return isComing
    } finally {
      if (!isComing) await mark(null)
    }
  }

  async rule(id: string, finding: string, side: Side): Promise<void> {
    const ruled = await recordRuling(this.store, id, finding, side)
    await this.onRuling?.(ruled)
  }

  async cancel(id: string): Promise<void> {
    await this.store.cancel((await this.store.find(id)).setup.id)
  }

  sets() {
    return readSets(this.workspace.paths)
  }

  async saveSets(sets: MemberSets, scope: "project" | "user") {
    if (scope === "project") await this.workspace.ensureStateFolder()
    return saveSets(this.workspace.paths, sets, scope)
  }
}
