import type { WorkspaceState } from "../../protocol/workspace"
import { holdsSecrets } from "../../toolchains/file-kinds"

/** Tells which files' content only the editor may show. */
export function secrecyIn({ review }: WorkspaceState) {
  const confidential = new Set(review.confidential)
  return (path: string) => confidential.has(path) || holdsSecrets(path)
}
