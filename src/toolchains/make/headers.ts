import { utimes } from "node:fs/promises"
import { join } from "node:path"
import type { ProjectFiles } from "../toolchain"

const MAKEFILE = /(^|\/)(GNUm|M|m)akefile$|\.mk$/
const HEADER = /\.(h|hh|hpp|hxx|inc)$/
const COMPILED = /\.(c|cc|cpp|cxx)$/
const LISTS_HEADERS = /\s-MM?D?\b/

/** Few hand-written rules name the headers or the flags that an object file was made with. */
export async function outdateObjects(root: string, changed: string[], files: ProjectFiles) {
  const rulesChanged = changed.some((path) => MAKEFILE.test(path))
  if (!rulesChanged && !changed.some((path) => HEADER.test(path))) return
  const makefiles = await Promise.all(files.paths.filter((path) => MAKEFILE.test(path)).map((path) => files.read(path)))
  if (!rulesChanged && makefiles.every((text) => LISTS_HEADERS.test(text ?? ""))) return
  const now = new Date()
  for (const path of files.paths.filter((one) => COMPILED.test(one))) await utimes(join(root, path), now, now)
}
