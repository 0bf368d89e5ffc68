import type { WorkspaceState } from "../../protocol/workspace"

/** By its name alone, ignored or not. OpenCode keeps these from models, so they must not reach one by another way. */
export const holdsSecrets = (path: string) => /\.env(\.|$)/.test(path) && !path.endsWith(".env.example")

/** Tells which files' content only the editor may show. */
export function secrecyIn({ review }: WorkspaceState) {
  const confidential = new Set(review.confidential)
  return (path: string) => confidential.has(path) || holdsSecrets(path)
}
