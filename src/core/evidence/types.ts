import type { Check, CheckRun, Environment, TestCase } from "../../protocol/checks"
import type { Config } from "../../protocol/config"
import type { Entry, FileEdit } from "../../protocol/content"
import type { FindingDraft, Proof } from "../../protocol/findings"
import type { CheckProgress } from "../../protocol/workspace"
import type { CheckPlan } from "../checks/discover"
import type { SnapshotStore } from "../snapshots/store"

export interface EvidenceContext {
  /** Against a commit: the file as it was, with what a person typed in it. */
  withTyping?: (edit: FileEdit) => Promise<Entry | null>
  root: string
  store: SnapshotStore
  /** Private to the user, and outside the workspace. */
  cacheDir: string
  config: Config
  env: Environment
  /** Whether a command beyond the checks, such as a build, may run without asking. Any may, if this is left out. */
  mayRun?: (command: string) => boolean
  /** A person's answer for runs that cannot be confined. Null, or left out, while there is none. */
  mayRunUnconfined?: () => Promise<boolean | null>
  logFile?: string
  signal?: AbortSignal
  onOutput?: (text: string) => void
  /** Awaited before each run. `what` is the name of a check that runs as it stands, and otherwise says why it runs. */
  onRun?: (run: { what: string; check?: Check; isInCopy?: boolean }) => Promise<void>
  onProgress?: (progress: CheckProgress) => void
  /** Awaited before the record of runs is asked. A run that began earlier may be about to add to it. */
  whenRecordIsWhole?: () => Promise<void>
  /** Whether such a run is under way. */
  isRunningAhead?: () => boolean
  /** Runs in a copy give way to whatever else the machine has to do. */
  isLowPriority?: boolean
  /** The tests that have failed since the work began. */
  failedLately?: TestCase[]
}

export interface ScratchRun extends CheckRun {
  /** It was watched, and was not seen to miss a service. */
  isSelfContained?: boolean
  /** The docs that it never opened. */
  unreadDocs?: string[]
}

/** The content before the change, and the checks discovered on it. */
export interface Baseline {
  tree: string
  plan: CheckPlan
}

/** The present content, the checks discovered on it, and their runs in the user's tree. */
export interface Subject {
  tree: string
  plan: CheckPlan
  runs: CheckRun[]
}

export interface Evidence {
  findings: FindingDraft[]
  proof: Proof | null
  failingOnOldCode?: number
  /** Failing tests that failed at the baseline too, and the others. Null on a pass, or when that cannot be told. */
  failures: { old: string[]; new: string[] } | null
}
