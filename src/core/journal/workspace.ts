import { appendFile, mkdir, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { hasCode } from "../../base/errors"
import { readText } from "../../base/files/files"
import { type Draft, EventLog } from "../../base/log/event-log"
import { Sealer } from "../../base/log/seal"
import type { EditAnswer, ProposedEdit } from "../../protocol/review"
import { ChangeEvent, type CheckProgress, WorkspaceEvent, WorkspaceState } from "../../protocol/workspace"
import { SnapshotStore } from "../snapshots/store"
import { HistoryClaim } from "../store/history-claim"
import { type Imported, NOTHING_IMPORTED } from "../store/imported"
import { Ledger } from "../store/ledger"
import { type Paths, pathsFor } from "../store/paths"
import { appendToSessionLogs } from "../store/session-logs"
import { isUsed } from "../store/used"
import { applyEvent } from "./fold"

const COMPACT_AFTER_BYTES = 256 * 1024

const GITIGNORE = `# Records of this machine stay out of git. What a team shares is listed below.
*
!/config.json
!/debate.yaml
!/models.json
!/memory/
!/memory/**
!/plans/
!/plans/**
!/scripts/
!/scripts/**
`

const CHANGE_EVENTS = new Set<string>(ChangeEvent.options.map((option) => option.shape.type.value))
const isChangeEvent = (event: WorkspaceEvent): event is ChangeEvent => CHANGE_EVENTS.has(event.type)

const unlessPresent = (creation: Promise<unknown>) =>
  creation.catch((error: unknown) => {
    if (!hasCode(error, "EEXIST")) throw error
  })

export type WorkspaceDraft = Draft<WorkspaceState, WorkspaceEvent>

/** What the program that opens a workspace can add. Only an editor has unsaved files, or somebody to ask. */
export interface WorkspaceOptions {
  /** In place of `~/.parallax`. */
  home?: string
  /** For a process that lives on after a check: it then grades the changed lines. */
  gradesInBackground?: boolean
  /** For a process that agents talk to: it takes the baseline while they work. */
  runsAhead?: boolean
  onOutput?: (text: string) => void
  onProgress?: (progress: CheckProgress) => void
  /** Absolute paths of files with typing that is not on disk. */
  unsavedFiles?: () => string[]
  /** Resolves with true once the file is saved or reverted, and with false if the user refuses the agent's edit. */
  askAboutUnsaved?: (file: string, signal: AbortSignal) => Promise<boolean>
  askAboutEdit?: (edits: ProposedEdit[], signal: AbortSignal) => Promise<EditAnswer | null>
}

/** One root and its stores. */
export class Workspace {
  readonly paths: Paths
  readonly store: SnapshotStore
  readonly imported: Imported
  readonly ledger: Ledger
  readonly journal: EventLog<WorkspaceState, WorkspaceEvent>
  private readonly claim: HistoryClaim | null

  constructor(
    readonly root: string,
    readonly options: WorkspaceOptions = {},
    importInto: (workspace: Workspace) => Imported = () => NOTHING_IMPORTED,
  ) {
    this.paths = pathsFor(root, options.home)
    this.claim = this.paths.copy ? null : new HistoryClaim(root, this.paths)
    this.store = new SnapshotStore(root, this.paths.snapshots)
    this.imported = importInto(this)
    this.ledger = new Ledger(this.paths.ledger, this.sealer, this.imported)
    this.journal = new EventLog({
      file: this.paths.journal,
      sealer: async (options) => {
        await this.claim?.takeUp()
        return this.sealer(options)
      },
      state: WorkspaceState,
      event: WorkspaceEvent,
      apply: applyEvent,
      compactAfterBytes: COMPACT_AFTER_BYTES,
      afterAppend: (events) => this.copyToSessionLogs(events.filter(isChangeEvent)),
    })
  }

  /** Every log asks with `create` just before it writes, which is when the history must be this folder's. */
  readonly sealer = async (options: { create: boolean }) => {
    if (options.create) await this.claim?.renew()
    return Sealer.load(this.paths.key, options)
  }

  isUsed() {
    return isUsed(this.paths)
  }

  async ensureStateFolder() {
    // Not recursive: a root that was moved away must not be made again.
    await unlessPresent(mkdir(this.paths.state))
    await unlessPresent(writeFile(join(this.paths.state, ".gitignore"), GITIGNORE, { flag: "wx" }))
    await unlessPresent(writeFile(this.paths.marker, "", { flag: "wx" }))
  }

  /** Lets git see a file or folder that the ignore file of an earlier version did not know. */
  async share(name: string) {
    await this.ensureStateFolder()
    const file = join(this.paths.state, ".gitignore")
    if (!(await readText(file))?.includes(`/${name}`)) await appendFile(file, `\n!/${name}\n!/${name}/**\n`)
  }

  private async copyToSessionLogs(events: ChangeEvent[]) {
    if (events.length === 0) return
    try {
      await this.ensureStateFolder()
      await appendToSessionLogs(this.paths, await this.sealer({ create: true }), events)
    } catch {
      // The journal has the events, so the command did happen. A folder that cannot be written fails the next check.
    }
  }
}
