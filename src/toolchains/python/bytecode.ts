import { readdir, rm } from "node:fs/promises"
import { join, posix } from "node:path"
import { groupBy } from "../../base/lists"

/** Bytecode counts as fresh while its source keeps its size and the second of its time. */
export async function forgetBytecode(root: string, changed: string[]) {
  const sources = changed.filter((path) => path.endsWith(".py"))
  for (const [dir, paths] of groupBy(sources, (path) => posix.dirname(path))) {
    const cache = join(root, dir, "__pycache__")
    const modules = new Set(paths.map((path) => posix.basename(path, ".py")))
    for (const name of await readdir(cache).catch(() => [])) {
      if (modules.has(name.split(".")[0] ?? "")) await rm(join(cache, name), { force: true })
    }
  }
}
