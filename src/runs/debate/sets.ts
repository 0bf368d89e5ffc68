import { mkdir, realpath } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { messageOf, ParallaxError } from "../../base/errors"
import { readText, unlessMissing } from "../../base/files/files"
import { writeWhole } from "../../base/files/write-whole"
import type { Paths } from "../../core/store/paths"
import type { MemberSets, MemberSetsFile } from "../../protocol/member-sets"

type Scope = "project" | "user"

const fileOf = (paths: Paths, scope: Scope) =>
  scope === "project"
    ? join(paths.state, "debate.yaml")
    : resolve(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode", "opencode-debate", "config.yaml")

/** The project's file, or else the user's. The two are never merged, and a bad one has no fallback. */
export async function readSets(paths: Paths): Promise<MemberSetsFile> {
  const none = { participants: [], sets: [] }
  for (const scope of ["project", "user"] as const) {
    const source = { scope, path: fileOf(paths, scope) }
    try {
      const text = await readText(source.path)
      if (text !== null) return { ...(await import("./sets-yaml")).parseSets(text), source, error: null }
    } catch (error) {
      return { ...none, source, error: `${source.path}: ${messageOf(error)}` }
    }
  }
  return { ...none, source: null, error: null }
}

export async function saveSets(paths: Paths, sets: MemberSets, scope: Scope): Promise<string> {
  const path = fileOf(paths, scope)
  const { updateSets } = await import("./sets-yaml")
  try {
    const text = updateSets(await readText(path), sets)
    await mkdir(dirname(path), { recursive: true })
    const existing = await unlessMissing(realpath(path))
    await writeWhole(existing ?? path, text, existing || scope === "project" ? {} : { mode: 0o600 })
    return path
  } catch (error) {
    throw new ParallaxError(`${path} was not changed. ${messageOf(error)}`, "UNAVAILABLE")
  }
}
