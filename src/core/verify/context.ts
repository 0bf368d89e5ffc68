import type { EvidenceContext } from "../evidence"
import type { Workspace } from "../journal/workspace"
import { unconfinedAnswer } from "./consent"

export function evidenceContext(
  workspace: Workspace,
  options: Omit<EvidenceContext, "root" | "store" | "cacheDir" | "onOutput" | "onProgress" | "mayRunUnconfined">,
) {
  const { root, store, paths } = workspace
  const { onOutput, onProgress } = workspace.options
  const mayRunUnconfined = () => unconfinedAnswer(workspace)
  return { root, store, cacheDir: paths.evidenceCache, onOutput, onProgress, mayRunUnconfined, ...options }
}
