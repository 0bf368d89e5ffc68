import * as z from "zod"
import { Change, Closing, LastWord, Mode, Preflight, Ruling } from "./change"
import { Entry, FileEdit, ObjectId, StoredRecord } from "./content"
import { event } from "./event"
import { Finding, Question } from "./findings"
import { GradingRecord } from "./grades"
import { Gained, Head, Merge } from "./head"
import { Owner } from "./owner"
import { ReceiptSource, ReceiptSummary } from "./receipts"
import { ReviewEvent, ReviewState } from "./review"

export const Agent = z.object({ session: z.string(), gated: z.boolean() })
export type Agent = z.infer<typeof Agent>

/** A file as it was before agents edited it, and as they left it. What differs from `agent` now is the user's. */
export const Tracked = z.object({ path: z.string(), base: Entry.nullable(), agent: Entry.nullable() })
export type Tracked = z.infer<typeof Tracked>

/** An edit that is not the user's. With no `agents` it is unattributed. */
export const AgentEdit = FileEdit.extend({
  agents: z.array(Agent),
  ignored: z.boolean(),
  /** A change of branch made it. Checks answer for it, but it is no part of any change's work. */
  checkedOut: z.literal(true).optional(),
})
export type AgentEdit = z.infer<typeof AgentEdit>

/** What a change is judged against: the present content with `files` put back. */
export const Baseline = z.object({
  /** A change's id, or the name of a baseline that belongs to none. */
  change: z.string(),
  files: z.array(Tracked),
  /** Its change touched tests or checks, or was flagged, so it outlives the change until a check or a person clears it. */
  suspect: z.boolean(),
  /** The user has committed all of that work. */
  committed: z.boolean(),
})
export type Baseline = z.infer<typeof Baseline>

export const Turn = Agent.extend({
  owner: Owner,
  nudged: z.boolean(),
  change: z.string().nullable(),
  /** When the model stopped, while Parallax is still winding the turn up. */
  stoppedAt: z.number().optional(),
})
export type Turn = z.infer<typeof Turn>

/** A file's size, identity and time, or null when it is missing. */
export const FileMark = z.object({
  file: z.string(),
  stat: z.object({ size: z.number(), inode: z.number(), changedAt: z.number() }).nullable(),
})
export type FileMark = z.infer<typeof FileMark>

export const Call = Agent.extend({
  call: z.string(),
  owner: Owner,
  startedAt: z.number(),
  /** An edit tool's targets inside the root. Null for a call that may write anywhere. */
  targets: z.array(z.object({ path: z.string(), before: Entry.nullable() })).nullable(),
  /** Files that snapshots do not see: targets outside the root, or Parallax's own records. */
  marks: z.array(FileMark),
  /** For a command: the commits at which refs stood when it began. */
  tips: StoredRecord.optional(),
})
export type Call = z.infer<typeof Call>

/** A write whose author is known, waiting for the next snapshot. A user's save has no `agent`. */
export const Claim = z.object({
  path: z.string(),
  before: Entry.nullable().optional(),
  after: Entry.nullable(),
  agent: Agent.nullable(),
  /** Parallax wrote it for the user. */
  onBehalf: z.literal(true).optional(),
})
export type Claim = z.infer<typeof Claim>

/** What a person changed in the editor and saved, while HEAD was at `commit`. */
export const Typed = FileEdit.extend({ commit: z.string().nullable() })
export type Typed = z.infer<typeof Typed>

/** One run of a verification. `of` is a forecast, and `endsAt` is missing for a run that was never timed. */
export const CheckProgress = z.object({ what: z.string(), number: z.int(), of: z.int(), endsAt: z.number().optional() })
export type CheckProgress = z.infer<typeof CheckProgress>

export const StartedCheck = z.object({
  id: z.string(),
  change: z.string(),
  session: z.string(),
  request: z.string(),
  source: ReceiptSource,
  owner: Owner,
  at: z.string(),
  tree: ObjectId,
  settings: z.string(),
  basis: z.array(z.string()),
  command: z.string().nullable(),
  args: z.array(z.string()),
  files: z.array(z.string()),
  timeoutMs: z.number(),
  progress: CheckProgress.optional(),
})
export type StartedCheck = z.infer<typeof StartedCheck>

const Seen = z.object({
  tree: ObjectId,
  head: Head.nullable(),
  /** Ignored files that an edit tool wrote. */
  ignored: z.array(z.object({ path: z.string(), entry: Entry })),
  /** As they were when an agent last began a turn or ran a command. */
  surroundings: StoredRecord.optional(),
  merge: Merge.optional(),
  stashes: z.array(z.object({ commit: z.string(), byAgent: z.boolean() })).optional(),
  gained: Gained.optional(),
  /** The sessions whose commands may have left a process running. */
  jobs: z.array(z.string()).optional(),
})
export type Seen = z.infer<typeof Seen>

/** The text of config.json that is in force, and the text on disk. They differ after an agent wrote it. */
const ConfigTexts = z.object({ trusted: z.string().nullable(), onDisk: z.string().nullable() })

/** `outside` is the file that the agent wrote, and whether that created it. */
export const Alert = Finding.extend({ outside: z.object({ file: z.string(), created: z.boolean() }).optional() })
export type Alert = z.infer<typeof Alert>

/** The question that a ruling answers, and where HEAD stood then. */
export const Asked = z.object({ question: Question, file: z.string(), commit: z.string().optional() })
export type Asked = z.infer<typeof Asked>

/** An ignored file as it was, and as an agent left it. It is `vouched` for once that work was verified or accepted. */
export const IgnoredWrite = Tracked.extend({ agent: Entry, vouched: z.literal(true).optional() })
export type IgnoredWrite = z.infer<typeof IgnoredWrite>

export const CommandSpan = z.object({ from: z.number(), to: z.number() })
export type CommandSpan = z.infer<typeof CommandSpan>

/** An installed file that an agent's command wrote. `folder` is the absolute path of the packages around it. */
export const EditedPackage = z.object({ path: z.string(), folder: z.string(), changedAt: z.number() })
export type EditedPackage = z.infer<typeof EditedPackage>

const Refusal = z.object({ at: z.string(), message: z.string() })

const ScoreRecord = z.object({ change: z.string(), at: z.string(), summary: z.string(), score: z.number() })

/** The fold of a workspace's journal. */
export const WorkspaceState = z.object({
  seen: Seen.nullable().default(null),
  config: ConfigTexts.default({ trusted: null, onDisk: null }),
  turns: z.array(Turn).default([]),
  calls: z.array(Call).default([]),
  /** What agents were told at the end of their latest calls, for a request that comes again after its reply was lost. */
  callNotes: z.array(z.object({ call: z.string(), note: z.string() })).default([]),
  claims: z.array(Claim).default([]),
  /** Oldest first. */
  typed: z.array(Typed).default([]),
  /** Passes whose ledger went with all the other ignored records, as in `git clean -X`. */
  sweptPasses: z.array(z.string()).default([]),
  checks: z.array(StartedCheck).default([]),
  /** Oldest first. */
  changes: z.array(Change).default([]),
  /** The newest change's baseline comes last, after those of earlier changes that nothing has vouched for. */
  baselines: z.array(Baseline).default([]),
  /** The agents' work so far was verified or accepted, so the next change starts with a clean slate. */
  settled: z.boolean().default(true),
  review: ReviewState.prefault({}),
  /** What Horizon's workers wrote in the project itself before features had copies, until it is taken out. */
  works: z
    .array(
      z.object({
        id: z.string(),
        sessions: z.array(z.string()),
        steps: z.array(FileEdit.extend({ doubtful: z.literal(true).optional() })),
      }),
    )
    .default([]),
  /** Blocking findings of earlier checks. Each is open while the files concerned stay as they were. */
  findings: z.array(Finding).default([]),
  /** Findings about things that snapshots do not see. */
  alerts: z.array(Alert).default([]),
  ignoredWrites: z.array(IgnoredWrite).default([]),
  /** When agents' commands ran, until the installed packages are found to have no edit of theirs. */
  commandSpans: z.array(CommandSpan).default([]),
  editedPackages: z.array(EditedPackage).default([]),
  /** Questions that Horizon's auditor let through. Later work does not answer for them, and they wait for a person. */
  deferred: z.array(Finding).default([]),
  rulings: z.array(Ruling.extend({ finding: z.string(), asked: Asked.optional() })).default([]),
  knownFailures: z.array(z.string()).default([]),
  outputs: z.array(z.string()).default([]),
  approvedCommands: z.array(z.string()).default([]),
  agentCommits: z.array(z.string()).default([]),
  personMode: Mode.default("build"),
  agentModes: z.array(z.object({ session: z.string(), mode: Mode })).default([]),
  refusal: Refusal.nullable().default(null),
  timedOut: z.object({ timeoutMs: z.number(), settings: z.string() }).nullable().default(null),
  scores: z.array(ScoreRecord).default([]),
  /** Oldest first. */
  gradings: z.array(GradingRecord).default([]),
})
export type WorkspaceState = z.infer<typeof WorkspaceState>

const ofChange = { change: z.string(), session: z.string() }

/** These are also copied to their session's log, which keeps them after the journal has let go. */
export const ChangeEvent = z.discriminatedUnion("type", [
  /** Opens the change, or makes it the newest again. */
  event("entered", { ...ofChange, at: z.string(), tree: ObjectId }),
  event("preflighted", { ...ofChange, preflight: Preflight }),
  event("checked", { ...ofChange, receipt: ReceiptSummary }),
  event("closed", { ...ofChange, closing: Closing }),
  event("override-ruled", { ...ofChange, ruling: Ruling, tree: ObjectId }),
  event("resumed", { ...ofChange, at: z.string() }),
  /** The last failure may have come from a check in another copy, so it does not count against the agent. */
  event("setback-withdrawn", ofChange),
])
export type ChangeEvent = z.infer<typeof ChangeEvent>

export const Observed = event("observed", {
  seen: Seen,
  config: ConfigTexts,
  edits: z.array(AgentEdit),
  /** The agents' edits as an undo sees them, with ignored files and without what git carried. Only Horizon needs them. */
  undoable: z.array(FileEdit.extend({ agents: z.array(Agent) })).optional(),
  /** Originals with the user's edits merged in, for files that an agent edited again after the user. */
  rebased: z.array(z.object({ key: z.string(), base: Entry.nullable() })),
  /** Files whose content came from someone else's commits. */
  incoming: z.array(z.string()),
  agentCommits: z.array(z.string()),
  /** Set when the user moved HEAD: whether to content other than the newest change's, and which baselines' work it holds. */
  userCommit: z.object({ otherContent: z.boolean(), holds: z.array(z.string()) }).nullable(),
})
export type Observed = z.infer<typeof Observed>

export const WorkspaceEvent = z.discriminatedUnion("type", [
  ...ChangeEvent.options,
  event("judged", { change: z.string(), lastWord: LastWord }),
  ...ReviewEvent.options,
  Observed,
  event("turn-started", { agent: Agent, owner: Owner }),
  event("turn-stopped", { session: z.string(), at: z.number() }),
  event("turn-ended", { session: z.string() }),
  event("nudged", { session: z.string() }),
  event("call-started", { call: Call }),
  event("call-ended", { call: z.string(), note: z.string().optional(), at: z.number().optional() }),
  event("claimed", { claims: z.array(Claim) }),
  event("typed", { save: Typed }),
  event("swept", { passes: z.array(z.string()) }),
  event("refused", { refusal: Refusal }),
  event("config-trusted", { text: z.string().nullable() }),
  event("baseline-set", { change: z.string(), files: z.array(Tracked) }),
  event("check-started", { check: StartedCheck }),
  event("check-progressed", { check: z.string(), progress: CheckProgress }),
  event("outputs-found", { paths: z.array(z.string()) }),
  event("outputs-edited", { paths: z.array(z.string()) }),
  event("ignored-written", { edits: z.array(FileEdit) }),
  event("packages-audited", { edited: z.array(EditedPackage), cleared: z.array(CommandSpan) }),
  event("graded", { grading: GradingRecord }),
  event("settled", {}),
  event("work-joined", { work: z.string(), session: z.string() }),
  event("work-left", { work: z.string(), undone: z.array(z.string()) }),
  event("alerted", { finding: Alert }),
  event("finding-ruled", { finding: z.string(), ruling: Ruling, asked: Asked.optional() }),
  event("answers-lapsed", { findings: z.array(z.string()) }),
  event("questions-deferred", { findings: z.array(Finding) }),
  event("failures-accepted", { tests: z.array(z.string()), ruling: Ruling }),
  event("commands-approved", { commands: z.array(z.string()) }),
  event("mode-set", { mode: Mode, session: z.string().nullable() }),
])
export type WorkspaceEvent = z.infer<typeof WorkspaceEvent>
