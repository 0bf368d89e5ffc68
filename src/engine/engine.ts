import { randomUUID } from "node:crypto"
import { realpath } from "node:fs/promises"
import { messageOf, ParallaxError } from "../base/errors"
import { watchFile } from "../base/files/watch"
import { acceptKnownFailures, resumeEdits, ruleOnFinding, ruleOnOverride } from "../core/change/rulings"
import { createConfig, setConfigValue } from "../core/config/file"
import { requireConfig } from "../core/config/parse"
import { Workspace, type WorkspaceOptions } from "../core/journal/workspace"
import { Reviewer } from "../core/review"
import { gateOnChange } from "../core/trace/gate"
import { gradeOf } from "../core/trace/score"
import { configInForce } from "../core/tracking/config-in-force"
import { observe } from "../core/tracking/observe"
import { claimSave, versionBeforeSave } from "../core/turns/saves"
import { recordCutOffChecks, statusOf, traceOfSession } from "../core/turns/status"
import { setPersonsMode } from "../core/turns/turns"
import { endRunAhead } from "../core/verify/ahead"
import { answerUnconfined, unconfinedAnswer } from "../core/verify/consent"
import { stopGrading } from "../core/verify/grading/background"
import { prove, type ProveRequest } from "../core/verify/grading/prove"
import { judgeStaged } from "../core/verify/staged"
import { verify } from "../core/verify/verify"
import { Attestations } from "../features/attest"
import { importInto } from "../features/import"
import { clearStorage, storageOf } from "../features/storage/storage"
import { type Mode, PERSON } from "../protocol/change"
import type { Environment } from "../protocol/checks"
import type { Entry } from "../protocol/content"
import type { ReceiptSummary } from "../protocol/receipts"
import { Debates } from "../runs/debate/debates"
import { Goals } from "../runs/goal/goals"
import { Horizon } from "../runs/horizon"
import { inTurn } from "../runs/horizon/check-turns"
import { Tasks } from "../runs/task"
import { agentApi, type Agents } from "./agent-api"

/** Parallax for one root. `agents` is all that a model can reach; the other methods are a person's. */
export class Engine {
  readonly agents: Agents
  readonly attestations: Attestations
  readonly debates: Debates
  readonly horizon: Horizon
  readonly review: Reviewer
  readonly tasks: Tasks
  readonly goals: Goals
  private readonly closing = new AbortController()
  private readonly atWork = new Set<Promise<unknown>>()
  private readonly beforeSaves = new Map<string, Entry | null | undefined>()

  /** A pack's own functions take `workspace`, so that the editor and the CLI need no method here for each. */
  private constructor(readonly workspace: Workspace) {
    this.debates = new Debates(workspace, (debate) => this.tasks.takeRulings(debate))
    // An auditor records its verdict from a working copy.
    const { copy } = workspace.paths
    this.horizon = new Horizon(copy ? new Workspace(copy.origin, { home: workspace.paths.home }) : workspace)
    this.agents = agentApi(workspace, this.debates, this.horizon.plans, (signal, work) =>
      this.cancellable(signal, work),
    )
    this.review = new Reviewer(workspace)
    this.tasks = new Tasks(workspace)
    this.goals = new Goals(workspace)
    this.attestations = new Attestations(workspace, this.debates.store, (signal, work) =>
      this.cancellable(signal, work),
    )
  }

  /** Writes nothing. */
  static async open(folder: string, options: WorkspaceOptions = {}): Promise<Engine> {
    const root = await realpath(folder).catch((error: unknown) => {
      throw new ParallaxError(
        `Cannot open ${folder} (${messageOf(error)}). Open the project's folder.`,
        "INVALID_INPUT",
      )
    })
    return new Engine(new Workspace(root, options, importInto))
  }

  get root() {
    return this.workspace.root
  }

  get paths() {
    return this.workspace.paths
  }

  /** Where this is false, nothing may be written, snapshotted or run until the user asks for it. */
  isUsed() {
    return this.workspace.isUsed()
  }

  /** Marks the folder as used and takes the first snapshot, which is the slow one. */
  async begin() {
    const { workspace } = this
    await workspace.store.snapshot()
    await workspace.ensureStateFolder()
    await workspace.journal.transact((draft) => observe(workspace, draft))
  }

  /** Takes the slow first snapshot ahead of need, in a folder that uses Parallax. */
  async warmUp() {
    if (await this.isUsed()) await this.workspace.store.snapshot()
  }

  status() {
    return statusOf(this.workspace)
  }

  trace(session: string) {
    return traceOfSession(this.workspace, session)
  }

  /** Judges the newest change, and with `session` that session's too. */
  async gate({ session, minScore }: { session?: string; minScore?: number }) {
    const config = await this.config()
    const { changes } = await this.status()
    const change = session === undefined ? changes[0] : await this.trace(session)
    return gateOnChange(change, changes, minScore ?? config.minScore)
  }

  /** Calls `listener` when any process adds to the records. */
  watch(listener: () => void) {
    return watchFile(this.paths.journal, listener)
  }

  /** Newest first. Pass the last line's offset as `before` for older ones. */
  async receipts(page: { before?: number; limit: number }) {
    await recordCutOffChecks(this.workspace)
    return this.workspace.ledger.page(page)
  }

  async tally() {
    await recordCutOffChecks(this.workspace)
    return this.workspace.ledger.tally()
  }

  /** Newest first. */
  async scores() {
    const { scores } = await this.workspace.journal.read()
    return scores.toReversed().map((record) => ({ ...record, grade: gradeOf(record.score) }))
  }

  /** The sessions that parallax-opencode recorded, newest first. */
  oldTraces(limit?: number) {
    return this.workspace.imported.traces(limit)
  }

  async oldTrace(session: string) {
    return (await this.oldTraces()).find((trace) => trace.session === session)
  }

  /** Newest first. They follow another formula than today's. */
  async oldScores() {
    return (await this.workspace.imported.scores()).map((record) => ({
      change: "",
      ...record,
      grade: gradeOf(record.score),
      history: true,
      summary: `History: session ${record.session}, scored by parallax-opencode`,
    }))
  }

  /** Names the old files that could not be imported. The status has these too. */
  importNotices() {
    return this.workspace.imported.notices()
  }

  /** The config in force, which an agent's write does not change. */
  async config() {
    return requireConfig(await configInForce(this.workspace))
  }

  storage() {
    return storageOf(this.workspace)
  }

  clearStorage() {
    return clearStorage(this.workspace)
  }

  readBlob(blob: string) {
    return this.workspace.store.read(blob)
  }

  /** The editor is about to save the file. Without this, nothing tells what was typed from what was there. */
  async userWillSave(file: string) {
    if (await this.isUsed()) this.beforeSaves.set(file, await versionBeforeSave(this.workspace, file))
  }

  async userSaved(file: string) {
    const before = this.beforeSaves.get(file)
    this.beforeSaves.delete(file)
    if (await this.isUsed()) await claimSave(this.workspace, file, before)
  }

  verify({ env, signal }: { env: Environment; signal?: AbortSignal }): Promise<ReceiptSummary> {
    return this.cancellable(signal, async (either) => {
      const result = await inTurn(this.workspace, { request: randomUUID(), signal: either }, (request) =>
        verify(this.workspace, { session: PERSON, request, source: "person", env, rules: null }, either),
      )
      if ("receipt" in result) return result.receipt
      throw new Error("A person's check needs no approval")
    })
  }

  prove(asked: ProveRequest) {
    return this.cancellable(asked.signal, (signal) => prove(this.workspace, { ...asked, signal }))
  }

  judgeStaged({ env, signal }: { env: Environment; signal?: AbortSignal }) {
    return this.cancellable(signal, (either) => judgeStaged(this.workspace, env, either))
  }

  ruleOnFinding(id: string, accepted: boolean, reason: string) {
    return ruleOnFinding(this.workspace, id, accepted, reason)
  }

  ruleOnOverride(accepted: boolean, reason: string, shown?: string[]) {
    return ruleOnOverride(this.workspace, accepted, reason, shown)
  }

  acceptKnownFailures(reason: string, shown?: string[]) {
    return acceptKnownFailures(this.workspace, reason, shown)
  }

  /** Whether runs that cannot be confined are allowed. Null while nobody has answered. */
  unconfinedAnswer() {
    return unconfinedAnswer(this.workspace)
  }

  answerUnconfined(allowed: boolean) {
    return answerUnconfined(this.workspace, allowed)
  }

  resumeEdits() {
    return resumeEdits(this.workspace)
  }

  setMode(mode: Mode) {
    return setPersonsMode(this.workspace, mode)
  }

  /** Returns the config's path, after creating it if it is missing. */
  async ensureConfig() {
    await this.workspace.ensureStateFolder()
    if (await createConfig(this.paths.config)) await this.userSaved(this.paths.config)
    return this.paths.config
  }

  async setTimeoutMs(ms: number) {
    const file = await this.ensureConfig()
    const { config } = await this.workspace.journal.read()
    await setConfigValue(file, "timeoutMs", ms)
    // Changing one value is no approval of what an agent wrote beside it.
    if (config.trusted === config.onDisk) await this.userSaved(file)
  }

  /** Cancels running checks, and waits until their receipts are written. */
  async dispose() {
    this.closing.abort()
    await Promise.allSettled(this.atWork)
    await Promise.all([stopGrading(this.workspace), endRunAhead(this.workspace)])
  }

  private cancellable<T>(signal: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const running = work(AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])]))
    const forget = () => this.atWork.delete(running)
    this.atWork.add(running)
    running.then(forget, forget)
    return running
  }
}
