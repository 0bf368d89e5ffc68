import { pathsOf } from "../../../base/lists"
import type { Check } from "../../../protocol/checks"
import { TOOLCHAINS } from "../../../toolchains"
import { projectOf } from "../../../toolchains/project"
import type { ProjectFiles } from "../../../toolchains/toolchain"
import { treeFiles } from "../../checks/tree-files"
import type { EvidenceContext } from "../../evidence"
import type { Doubt } from "./types"

interface Content {
  tree: string
  files: ProjectFiles
  bases: string[]
  checks: Check[]
  workBeganAt: number
}

/** What the manifests ask for and is not installed, unless it was so before the change. */
export async function unmetDependencies({ root, env, store }: EvidenceContext, content: Content): Promise<Doubt[]> {
  const { tree, files, bases, checks, workBeganAt } = content
  const edits = await Promise.all(bases.map((base) => store.diff(base, tree)))
  const changed = new Set(pathsOf(edits.flat()))
  const asked = { root, env, changed: [...changed], checks, workBeganAt }
  const unmetIn = async (version: ProjectFiles, isBaseline: boolean) => {
    const all = TOOLCHAINS.map(
      async ({ installed }) => (await installed?.unmet?.(projectOf(version), { ...asked, isBaseline })) ?? [],
    )
    return (await Promise.all(all)).flat()
  }
  const unmet = changed.size > 0 ? await unmetIn(files, false) : []
  const before: string[][] = []
  for (const base of unmet.length > 0 ? bases : []) {
    const stored = await treeFiles(store, base)
    const read = (path: string) => (changed.has(path) ? stored : files).read(path)
    before.push((await unmetIn({ paths: stored.paths, read }, true)).map(({ message }) => message))
  }
  return unmet
    .filter(({ message }) => before.some((old) => !old.includes(message)))
    .map(({ file, message }) => ({ kind: "not-installed", blocking: true, message, file, about: message }))
}
