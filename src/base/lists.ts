/** Keeps the last item for each key. */
export const lastPerKey = <T>(items: T[], key: (item: T) => string) => [
  ...new Map(items.map((item) => [key(item), item])).values(),
]

export const byPath = <T extends { path: string }>(items: T[]) => new Map(items.map((item) => [item.path, item]))

export const pathsOf = (items: { path: string }[]) => items.map((item) => item.path)

/** The toolkit's groups are an object's keys, which a path such as `__proto__` or `10` would break or reorder. */
export function groupBy<T, Key>(items: T[], keyOf: (item: T) => Key) {
  const groups = new Map<Key, T[]>()
  for (const item of items) {
    const key = keyOf(item)
    const group = groups.get(key)
    if (group) group.push(item)
    else groups.set(key, [item])
  }
  return groups
}
