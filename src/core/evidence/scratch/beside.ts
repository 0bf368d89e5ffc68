/** Code that a check may load although the content lacks it: in ignored folders, and beside the project. */
import { readdir } from "node:fs/promises"
import { basename, dirname, join, posix } from "node:path"
import { fileKind, isProgram, isThirdParty, languageOf } from "../../../toolchains/file-kinds"
import { mapLimited, statOf, textOf } from "../../snapshots/disk"
import { isRemadeFile, isRemadeFolder } from "../../snapshots/remade"

const MOST_FILES = 2000
const MOST_BYTES = 2_000_000
const UPWARDS = /(?:\.\.\/)+[\w@][\w.@-]*/g
const QUOTED_NAME = /["']([\w@][\w.@-]*)["']/g

type Content = Pick<ReadonlySet<string>, "has">

const isCode = (path: string) => isProgram(path) && fileKind(path) === "source"

/** Adds the small files at or below `path`, until there are too many. */
async function gather(root: string, path: string, content: Content, found: string[]) {
  const stat = found.length > MOST_FILES ? null : await statOf(join(root, path))
  if (stat?.isFile() && stat.size <= MOST_BYTES && !isRemadeFile(path, content)) found.push(path)
  if (!stat?.isDirectory() || basename(path).startsWith(".") || (await isRemadeFolder(root, path, content))) return
  for (const name of await readdir(join(root, path)).catch(() => []))
    await gather(root, `${path}/${name}`, content, found)
}

/** The files of those `ignored` paths that hold code, such as `src/gen`. A build's output is of other code, and stays out. */
export async function ignoredSources(root: string, ignored: string[], content: Content) {
  const lists = await mapLimited(ignored, async (path) => {
    const found: string[] = []
    await gather(root, path, content, found)
    return found.length <= MOST_FILES && found.some(isCode) ? found : []
  })
  return lists.flat().sort()
}

/** What lies outside the root and is named by a relative path, or by name if it lies right beside the root. */
export async function namedNeighbours(root: string, content: ReadonlySet<string>) {
  const siblings = new Set(await readdir(dirname(root)).catch(() => []))
  const named = new Set<string>()
  const texts = [...content].filter((path) => !isThirdParty(path) && (languageOf(path) || fileKind(path) === "check"))
  await mapLimited(texts, async (path) => {
    const text = await textOf(join(root, path))
    for (const [upwards] of text.matchAll(UPWARDS)) named.add(posix.join(posix.dirname(path), upwards))
    for (const [, name = ""] of text.matchAll(QUOTED_NAME)) if (siblings.has(name)) named.add(`../${name}`)
    for (const [upwards] of text.matchAll(UPWARDS)) if (siblings.has(upwards.slice(3))) named.add(upwards)
  })
  const outside = [...named].filter((path) => path.startsWith("../") && !`${root}/`.startsWith(`${join(root, path)}/`))
  const found = await mapLimited(outside, async (path) => {
    const entries = await readdir(join(root, posix.dirname(path))).catch((): string[] => [])
    // An import may leave off a file's ending.
    const isMeant = (name: string) => name === basename(path) || posix.parse(name).name === basename(path)
    return entries.filter(isMeant).map((name) => posix.join(posix.dirname(path), name))
  })
  return [...new Set(found.flat())].sort()
}
