import { type Typing, WaitingEdit } from "../../engine/edits"
import type { Workspace } from "../../engine/project"

/** Providers reuse call ids between sessions. */
export const idOf = (session: string, call: string) => `${session}:${call}`

interface OpenEdit {
  session: string
  edit: WaitingEdit
  over: Promise<void>
  release(): void
}

/** The calls of edit tools that have arrived and not yet ended. */
export class Edits {
  private readonly open = new Map<string, OpenEdit>()

  constructor(
    private readonly workspace: Workspace,
    private readonly typing: Typing,
  ) {}

  /** `turn` settles when the session's earlier edits of these files are over, so none is taken for the user's save. */
  arrive(call: string, session: string, paths: string[]) {
    const edit = this.watch(call, paths)
    const earlier = [...this.open.values()].filter(
      (other) => other.session === session && other.edit.files.some((file) => edit.files.includes(file)),
    )
    let release = () => {}
    const over = new Promise<void>((resolve) => (release = resolve))
    this.open.set(call, { session, edit, over, release })
    return { edit, turn: Promise.all(earlier.map((other) => other.over)) }
  }

  watch(call: string, paths: string[]) {
    return new WaitingEdit(this.workspace, this.typing, call, paths)
  }

  get(call: string) {
    return this.open.get(call)?.edit
  }

  callsOf(session: string) {
    return [...this.open].flatMap(([call, open]) => (open.session === session ? call : []))
  }

  /** An agent's call has written these files, or with null any. */
  noteWrite(files: string[] | null) {
    for (const { edit } of this.open.values()) edit.follow(files)
  }

  leave(call: string) {
    this.open.get(call)?.release()
    this.open.delete(call)
  }
}
