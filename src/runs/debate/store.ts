import { mkdir, readdir, writeFile } from "node:fs/promises"
import { join } from "node:path"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { unlessMissing } from "../../base/files/files"
import { watchFile } from "../../base/files/watch"
import { type Draft, EventLog } from "../../base/log/event-log"
import { isAlive } from "../../base/process/owner"
import type { Workspace } from "../../core/journal/workspace"
import { fileNameFor } from "../../core/store/paths"
import { type Debate, DebateEvent, DebateState } from "../../protocol/debate"
import type { DebateView } from "../../protocol/debate-view"
import { isStarting } from "../starting"
import { endedEvent } from "./answers"
import { applyDebateEvent } from "./fold"
import { viewOf } from "./view"

const EXTENSION = ".jsonl"

export type DebateDraft = Draft<Debate, DebateEvent>

const isSetUp = (state: DebateState): state is Debate => state.setup !== null

export const isRunning = ({ run }: Debate) => run !== null && isAlive(run.owner)

const Consents = z.object({ providers: z.array(z.string()).default([]) })
const Consent = z.object({ type: z.literal("allowed"), providers: z.array(z.string()) })

/** The logs of one root's debates. */
export class DebateStore {
  /** The providers that a person has allowed to receive this project's code. */
  readonly consents: EventLog<z.infer<typeof Consents>, z.infer<typeof Consent>>
  private readonly logs = new Map<string, EventLog<DebateState, DebateEvent>>()
  private readonly folder: string
  /** Touched at each append. It is outside the root, so watching it creates nothing there. */
  private readonly pulse: string

  constructor(readonly workspace: Workspace) {
    const { paths, sealer } = workspace
    this.folder = join(paths.state, "debates")
    this.pulse = join(paths.own, "debates-changed")
    this.consents = new EventLog({
      file: join(paths.own, "debate-consents.jsonl"),
      sealer,
      state: Consents,
      event: Consent,
      apply: (state, { providers }) => ({ providers: [...state.providers, ...providers] }),
    })
  }

  log(id: string) {
    const log =
      this.logs.get(id) ??
      new EventLog({
        file: join(this.folder, fileNameFor(id) + EXTENSION),
        sealer: this.workspace.sealer,
        state: DebateState,
        event: DebateEvent,
        apply: applyDebateEvent,
        afterAppend: () => this.touch(),
      })
    this.logs.set(id, log)
    return log
  }

  /** Newest first. */
  async all(): Promise<Debate[]> {
    const states: DebateState[] = []
    for (const id of await this.ids()) states.push(await this.log(id).read())
    return states.filter(isSetUp).sort((a, b) => b.setup.at.localeCompare(a.setup.at))
  }

  async read(id: string): Promise<Debate> {
    const state = await this.log(id).read()
    if (isSetUp(state)) return state
    throw new ParallaxError(`There is no debate ${id}. \`parallax debate list\` shows them.`, "INVALID_INPUT")
  }

  /** Takes the beginning of an id too. */
  async find(beginning: string): Promise<Debate> {
    const [id = beginning, another] = (await this.ids()).filter((one) => beginning !== "" && one.startsWith(beginning))
    if (another)
      throw new ParallaxError(`Several debates begin with "${beginning}". Give more of the id.`, "INVALID_INPUT")
    return this.read(id)
  }

  async transact<T>(id: string, work: (draft: DebateDraft) => T | Promise<T>): Promise<T> {
    await this.read(id)
    return this.log(id).transact((draft) => work(draft as DebateDraft))
  }

  async cancel(id: string): Promise<void> {
    await this.transact(id, (draft) => draft.state.end ?? draft.append(endedEvent(true, null)))
  }

  watch(listener: () => void) {
    return watchFile(this.pulse, listener)
  }

  /** Takes one snapshot at most, and only for diff reviews. */
  async views(debates: Debate[]): Promise<DebateView[]> {
    const { store, journal } = this.workspace
    const hasDiffs = debates.some(({ setup }) => setup.diff)
    const now = hasDiffs ? await store.snapshot().catch(() => null) : null
    const outputs = hasDiffs ? (await journal.read()).outputs : []
    async function isStale({ setup: { diff, folder } }: Debate) {
      if (!diff || diff.tree === now?.tree) return false
      const edits = now && (await store.diff(diff.tree, now.tree).catch(() => null))
      return !edits || edits.some(({ path }) => !outputs.includes(path) && !isTranscript(path, folder))
    }
    const views: DebateView[] = []
    for (const debate of debates) {
      try {
        const life = { isRunning: isRunning(debate), isStarting: isStarting(debate.starter) }
        views.push(viewOf(debate, { ...life, isStale: await isStale(debate) }))
      } catch (error) {
        if (!(error instanceof z.ZodError)) throw error
        const file = join(this.folder, fileNameFor(debate.setup.id) + EXTENSION)
        throw new ParallaxError(`${file} holds a reply that cannot be read. Delete that file.`, "CORRUPT_DATA")
      }
    }
    return views
  }

  async view(debate: Debate): Promise<DebateView> {
    return (await this.views([debate]))[0] as DebateView
  }

  private async ids() {
    const files = (await unlessMissing(readdir(this.folder))) ?? []
    return files.filter((file) => file.endsWith(EXTENSION)).map((file) => file.slice(0, -EXTENSION.length))
  }

  private async touch() {
    await mkdir(this.workspace.paths.own, { recursive: true, mode: 0o700 })
    await writeFile(this.pulse, String(Date.now()))
  }
}

export const isTranscript = (path: string, folder: string) =>
  path.startsWith(`${folder}/`) && /^\d{4}-\d\d-\d\d-[a-z0-9-]+\.(md|html)$/.test(path.slice(folder.length + 1))
