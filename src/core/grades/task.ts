import type { Check } from "../../protocol/checks"
import type { ProjectFiles } from "../../toolchains/toolchain"
import type { EvidenceContext } from "../evidence/types"

export interface GradingTask {
  context: EvidenceContext
  tree: string
  files: ProjectFiles
  /** The contents from which the lines differ. */
  bases: string[]
  /** Those that run tests. */
  checks: Check[]
  /** The time for breaks. With 0, it finds only which lines run. */
  budgetMs: number
  isInBackground?: boolean
  /** The sheet has more grades than before. */
  onProgress?: () => Promise<void>
}
