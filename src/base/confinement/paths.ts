/** Whether `path` is `folder` or lies below it. Both are absolute POSIX paths. */
export const isInside = (folder: string, path: string) => `${path}/`.startsWith(folder === "/" ? "/" : `${folder}/`)

export const isInsideAny = (folders: string[], path: string) => folders.some((folder) => isInside(folder, path))

/** Leaves out the paths that lie below another. */
export function outermost(paths: string[]) {
  const kept: string[] = []
  for (const path of paths.toSorted((a, b) => a.length - b.length)) if (!isInsideAny(kept, path)) kept.push(path)
  return kept
}
