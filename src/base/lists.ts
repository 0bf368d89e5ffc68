/** Keeps the last item for each key. */
export const lastPerKey = <T>(items: T[], key: (item: T) => string) => [
  ...new Map(items.map((item) => [key(item), item])).values(),
]

export const byPath = <T extends { path: string }>(items: T[]) => new Map(items.map((item) => [item.path, item]))

export const pathsOf = (items: { path: string }[]) => items.map((item) => item.path)

export function groupBy<T, Key>(items: T[], keyOf: (item: T) => Key) {
  const groups = new Map<Key, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    if (!groups.get(key)?.push(item)) groups.set(key, [item])
  }
  return groups
}
