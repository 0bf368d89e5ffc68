import { digest } from "../../../base/hash"
import type { CheckRun } from "../../../protocol/checks"
import type { Finding, FindingDraft } from "../../../protocol/findings"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import type { EvidenceContext } from "../../evidence"
import type { Job } from "../plan"

/** The checks that have just run in the user's tree. */
export interface Ran {
  context: EvidenceContext
  job: Job
  runs: CheckRun[]
  /** When the first build or check began. */
  startedAt: number
}

export interface Passed extends Ran {
  files: ProjectFiles
  /** When the oldest change began that nothing has vouched for. */
  workBeganAt: number
}

/** A finding on something outside the content. A person's acceptance holds while `about` stays as it is. */
export type Doubt = Omit<FindingDraft, "files"> & { about: unknown }

export const asFinding = ({ about, ...doubt }: Doubt): Finding => ({
  ...doubt,
  files: [],
  id: digest([doubt.kind, about]),
})
