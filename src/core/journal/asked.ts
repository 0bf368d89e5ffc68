import type { Finding } from "../../protocol/findings"
import type { Asked, WorkspaceState } from "../../protocol/workspace"

/** What is kept with an answer. Undefined for a finding that is no question. */
export const askedBy = ({ question, file }: Finding, { seen }: WorkspaceState): Asked | undefined =>
  question && file ? { question, file, commit: seen?.head?.commit } : undefined
