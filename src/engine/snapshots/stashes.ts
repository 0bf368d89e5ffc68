import { join } from "node:path"
import { textOf } from "./disk"
import { findRepository } from "./repository"

/** The commits in the user's stash, oldest first. Git keeps that list as a reflog. */
export async function readStashes(root: string): Promise<string[]> {
  const repository = await findRepository(root)
  const log = repository ? await textOf(join(repository.commonDir, "logs", "refs", "stash")) : ""
  return [...log.matchAll(/^[0-9a-f]+ ([0-9a-f]+) /gm)].flatMap(([, commit]) => commit ?? [])
}
