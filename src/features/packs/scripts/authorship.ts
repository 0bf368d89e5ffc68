import { join } from "node:path"
import { uniq } from "es-toolkit"
import * as z from "zod"
import { EventLog } from "../../../base/log/event-log"
import type { Workspace } from "../../../core/journal/workspace"
import { readManifest, type Script, scriptFolders } from "./manifest"

// A manifest is a file like any other, so an agent could list its own script there. This log tells whose an entry is.

const Entries = z.array(z.string())
const State = z.object({ "listed-by-agent": Entries.default([]), "approved-by-person": Entries.default([]) })
const Event = z.object({ type: State.keyof(), entries: Entries })

const entryOf = (name: string, hash: string) => `${hash} ${name}`

const logOf = ({ paths, sealer }: Workspace) =>
  new EventLog({
    file: join(paths.own, "scripts.jsonl"),
    sealer,
    state: State,
    event: Event,
    apply: (state, { type, entries }) => ({ ...state, [type]: uniq([...state[type], ...entries]) }),
  })

const record = (workspace: Workspace, event: z.infer<typeof Event>) =>
  logOf(workspace).transact((draft) => draft.append(event))

export const recordApproval = (workspace: Workspace, { name, hash }: Script) =>
  record(workspace, { type: "approved-by-person", entries: [entryOf(name, hash)] })

/** Why the manifest's entry may not be a person's, or null. */
export async function doubtAboutEntry(workspace: Workspace, { name, hash }: Script) {
  const entry = entryOf(name, hash)
  const log = logOf(workspace)
  const state = await log.read()
  if (state["approved-by-person"].includes(entry)) return null
  if (state["listed-by-agent"].includes(entry))
    return `An agent listed ${name} in the manifest, which approves nothing.`
  return log.damagedLines > 0 ? `The record of who listed ${name} in the manifest is damaged.` : null
}

async function listedEntries(workspace: Workspace) {
  const manifests = await Promise.all(scriptFolders(workspace).map((one) => readManifest(one).catch(() => null)))
  return manifests.flatMap((manifest) => [...(manifest ?? [])].map(([name, hash]) => entryOf(name, hash)))
}

/** Whatever enters a manifest between this call and the call of its result is an agent's entry. */
export async function watchManifests(workspace: Workspace) {
  const before = new Set(await listedEntries(workspace))
  return async () => {
    const entries = (await listedEntries(workspace)).filter((entry) => !before.has(entry))
    if (entries.length > 0) await record(workspace, { type: "listed-by-agent", entries })
  }
}
