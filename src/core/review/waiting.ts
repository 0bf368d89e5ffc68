import { resolve } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { uniq } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { within } from "../../base/files/paths"
import { pathsOf } from "../../base/lists"
import { some } from "../../base/words"
import type { Result } from "../../protocol/requests"
import { locate } from "../gate/targets"
import type { Workspace } from "../journal/workspace"
import { claimSaves, endUnwritten, putBack, type Saved } from "./put-back"
import { typedIn, type Typing } from "./typing"
import { readVersion, WatchedFile } from "./watched-file"

export const POLL_MS = 50

const NOT_MADE = "so the edit was not made. Read it again, keep what the user wrote, and repeat the edit."

interface Start {
  /** Has the editor's engine, or else this one, gate the call and hold it for unsaved typing. */
  startCall(): Promise<Result<"startCall">>
  onEditorAbsent(notice: string): void
  signal: AbortSignal
}

/**
 * One call of an edit tool, from its arrival to its end. Its new text is worked out before it waits, so it must not
 * land on a file that has changed since. It lives in OpenCode's process, where the write happens.
 */
export class WaitingEdit {
  readonly files: string[]
  private readonly watched: WatchedFile[]
  private stage: "queued" | "starting" | "running" | "asking" | "approved" = "queued"
  private hasWaitedForUser = false
  private unsavedAtApproval: string[] = []
  private readonly kept = new Map<WatchedFile, WatchedFile["latest"]>()
  private keeping: Promise<unknown> = Promise.resolve()
  private ending: Promise<string | null> | undefined

  constructor(
    private readonly workspace: Workspace,
    private readonly typing: Typing,
    private readonly call: string,
    paths: string[],
  ) {
    this.files = uniq(paths.map((path) => resolve(workspace.root, path)))
    this.watched = this.files.flatMap((file) => {
      const version = readVersion(file)
      return version === undefined ? [] : new WatchedFile(file, version)
    })
  }

  /** An agent's call that was ahead of this one has written these files, or with null any. The model expects that. */
  follow(written: string[] | null) {
    if (this.stage !== "queued") return
    for (const one of this.watched) if (!one.hasChanged && (!written || written.includes(one.file))) one.accept()
  }

  /** The user has answered a question about a call that is ahead of this one, and may have saved before that. */
  stoodBehindQuestion() {
    if (this.stage !== "queued") return
    this.hasWaitedForUser = true
    for (const one of this.watched) one.read()
    this.keepSaves().catch(() => {})
  }

  /** Resolves when the tool may run, or is cancelled. Throws what the agent should hear otherwise. */
  async start(start: Start) {
    this.stage = "starting"
    for (;;) {
      const waited = await start.startCall()
      if (start.signal.aborted) return
      this.hasWaitedForUser ||= waited !== null
      if (waited?.refused)
        throw new ParallaxError(
          `The user is editing ${some(waited.unsaved)} and refused this edit. Leave it alone, and tell them.`,
        )
      for (const one of this.watched) one.read()
      const objection = await this.objection([])
      if (objection) throw new ParallaxError(objection)
      // An engine that stood in for the editor knows of no typing.
      if ((await typedIn(this.files, this.typing.files)).length === 0) break
      await this.waitForEditor(start)
    }
    this.stage = "running"
  }

  /** OpenCode has put a question about this call to the user. */
  asked() {
    this.stage = "asking"
    this.hasWaitedForUser = true
  }

  /** Why the question should be withdrawn now, if it should. */
  async poll(): Promise<string | null> {
    for (const one of this.watched) one.poll()
    await this.keepSaves()
    return this.objection(this.typing.files)
  }

  /** Call it before any `await`. Nothing can stop the write now, so this is the last chance to read what it replaces. */
  approved() {
    this.stage = "approved"
    this.unsavedAtApproval = this.typing.files
    for (const one of this.watched) one.readAheadOfWrite()
    // This is for a kill in mid-write. Otherwise `end` stores them, and reports a failure.
    this.keepSaves().catch(() => {})
  }

  /** Leaves the user's files as the user left them. Returns what to tell the agent if its edit was taken back. */
  end(): Promise<string | null> {
    this.ending ??= this.settle()
    return this.ending
  }

  private async settle() {
    if (!this.hasWaitedForUser || this.stage === "running") return null
    const { workspace, call } = this
    await this.keeping.catch(() => {})
    if (this.stage !== "approved") {
      for (const one of this.watched) one.read()
      const saved = this.watched.filter((one) => one.hasChanged || this.kept.has(one))
      await endUnwritten(workspace, call, await this.savesOf(saved))
      return null
    }
    const objection = await this.objection(this.unsavedAtApproval)
    if (!objection) return null
    // All files of a patch go back, since half a patch is something that nobody approved.
    const leftAlone = await putBack(workspace, call, await this.savesOf(this.watched))
    if (!leftAlone[0]) return objection
    return (
      `This edit overwrote what the user had just saved, and ${some(pathsOf(leftAlone))} could not be put back: ` +
      `${leftAlone[0].reason}. Edit no more. Tell the user that undoing its hunks brings their version back.`
    )
  }

  private async waitForEditor(start: Start) {
    const unconfirmed = () => typedIn(this.files, this.typing.unconfirmed)
    const held = await unconfirmed()
    const names = this.namesOf(held)
    this.hasWaitedForUser = true
    if (held.length > 0 && !this.typing.hasEditor)
      start.onEditorAbsent(`An edit of ${names} waits for the editor, which has unsaved changes there. Esc cancels it.`)
    do await sleep(POLL_MS)
    while (!start.signal.aborted && (await unconfirmed()).length > 0)
    if (held.length === 0 || start.signal.aborted || this.typing.hasEditor) return
    throw new ParallaxError(
      `The user had unsaved changes in ${names} when their editor closed, and it has not come back. ` +
        "The edit was not made. Ask them before you repeat it.",
    )
  }

  private async objection(unsaved: string[]) {
    const changed = this.watched.filter(({ hasChanged }) => hasChanged).map(({ file }) => file)
    if (changed.length > 0) return `${this.namesOf(changed)} changed while this edit waited, ${NOT_MADE}`
    const typed = await typedIn(this.files, unsaved)
    return typed.length > 0 ? `The user began to edit ${this.namesOf(typed)} while this waited, ${NOT_MADE}` : null
  }

  /** Without this record, whatever changes during a call counts as that call's work. */
  private keepSaves() {
    const { workspace, call, kept } = this
    const fresh = this.watched.filter((one) => (kept.has(one) ? kept.get(one) !== one.latest : one.hasChanged))
    if (fresh.length === 0) return Promise.resolve()
    for (const one of fresh) kept.set(one, one.latest)
    const keep = async () => {
      if (!(await workspace.isUsed())) return
      const saves = await this.savesOf(fresh)
      await workspace.journal.transact((draft) => claimSaves(workspace, draft, call, saves))
    }
    const keeping = this.keeping.then(keep, keep)
    this.keeping = keeping
    return keeping
  }

  private savesOf(watched: WatchedFile[]): Promise<Saved[]> {
    return Promise.all(
      watched.map(async ({ file, latest }) => ({ file, version: latest, target: await locate(this.workspace, file) })),
    )
  }

  private namesOf(files: string[]) {
    return some(files.map((file) => within(this.workspace.root, file) ?? file))
  }
}
