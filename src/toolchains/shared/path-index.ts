import { posix } from "node:path"
import { groupBy } from "../../base/lists"

/** Snapshots that differ only in content share one list of paths, and so what is worked out from it. */
export function oncePerList<T>(work: (paths: string[]) => T) {
  const known = new WeakMap<string[], T>()
  return (paths: string[]) => {
    const result = known.get(paths) ?? work(paths)
    known.set(paths, result)
    return result
  }
}

export const setOf = oncePerList((paths) => new Set(paths))

export const byFolder = oncePerList((paths) => groupBy(paths, (path) => posix.dirname(path)))

const matchesOf = oncePerList(() => new Map<string, string[]>())

export function matching(paths: string[], pattern: RegExp): readonly string[] {
  const matches = matchesOf(paths).get(String(pattern)) ?? paths.filter((path) => pattern.test(path))
  matchesOf(paths).set(String(pattern), matches)
  return matches
}
