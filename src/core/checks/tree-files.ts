import { NOT_STORED } from "../../protocol/content"
import type { ProjectFiles } from "../../toolchains/toolchain"
import type { SnapshotStore } from "../snapshots/store"

/** A snapshot as discovery sees it. */
export async function treeFiles(store: SnapshotStore, tree: string): Promise<ProjectFiles> {
  const { paths, entryAt } = await store.view(tree)
  return {
    paths,
    async read(path) {
      const entry = entryAt(path)
      return entry && entry.mode !== NOT_STORED ? (await store.read(entry.blob)).toString("utf8") : null
    },
  }
}
