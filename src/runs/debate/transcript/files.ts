import { randomUUID } from "node:crypto"
import { link, lstat, mkdir, rename, rm, writeFile } from "node:fs/promises"
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path"
import { hasCode, ParallaxError } from "../../../base/errors"
import { whenReleased } from "../../../base/files/retry"

/** Makes `folder` below `root`, through no link. One that is made here ignores itself, since transcripts hold code. */
export async function prepareFolder(root: string, folder: string): Promise<string> {
  const path = relative(root, resolve(root, folder))
  const names = path.split(sep).filter(Boolean)
  if (isAbsolute(path) || names[0] === ".." || names.some((name) => name.toLowerCase() === ".git"))
    throw new ParallaxError(`Transcripts cannot go in ${folder}. Name a folder inside the project.`, "INVALID_INPUT")

  let current = root
  let created = false
  for (const name of names) {
    current = join(current, name)
    created = await unlessTaken(mkdir(current))
    if (!(await lstat(current)).isDirectory())
      throw new ParallaxError(
        `${current} is a link or a file, so transcripts cannot go there. Name another folder.`,
        "CONFLICT",
      )
  }
  if (created) await writeFile(join(current, ".gitignore"), "# Debate transcripts quote the project's code.\n*\n")
  return current
}

/** Gives `file` its whole text at once, or answers false if the name is taken. */
export const createWhole = (file: string, text: string) =>
  viaDraft(file, text, async (draft) => {
    try {
      return await unlessTaken(link(draft, file))
    } catch {
      // Without hard links, an empty file holds the name until the text replaces it.
      if (!(await unlessTaken(writeFile(file, "", { flag: "wx" })))) return false
      await whenReleased(() => rename(draft, file))
      return true
    }
  })

/** Where `file` is a link, this replaces the link and leaves its target alone. */
export const replaceWhole = (file: string, text: string) =>
  viaDraft(file, text, (draft) => whenReleased(() => rename(draft, file)))

async function viaDraft<T>(file: string, text: string, publish: (draft: string) => Promise<T>): Promise<T> {
  const draft = join(dirname(file), `.${randomUUID()}.tmp`)
  try {
    await writeFile(draft, text, { flag: "wx", flush: true })
    return await publish(draft)
  } finally {
    await rm(draft, { force: true })
  }
}

async function unlessTaken(attempt: Promise<unknown>): Promise<boolean> {
  try {
    await attempt
    return true
  } catch (error) {
    if (hasCode(error, "EEXIST")) return false
    throw error
  }
}
