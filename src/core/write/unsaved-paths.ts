import { realPathOf, within } from "../../base/files/paths"
import type { Workspace } from "../journal/workspace"

/** Files of the root with typing that is not on disk, by their real paths. Only an editor knows any. */
export async function unsavedPaths({ root, options }: Workspace) {
  const paths = new Map<string, string>()
  for (const file of options.unsavedFiles?.() ?? []) {
    const path = within(root, await realPathOf(file))
    if (path) paths.set(path, file)
  }
  return paths
}
