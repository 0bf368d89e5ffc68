import { VERSION } from "../../protocol/version"

/** One value for all of a process's instances of the plugin. OpenCode 2 evaluates this module anew for each folder. */
export function processWide<Value>(name: string, first: Value): Value {
  const shared = globalThis as Record<symbol, Value | undefined>
  return (shared[Symbol.for(`parallax ${VERSION} ${name}`)] ??= first)
}
