import { uniq } from "es-toolkit"
import type { Entry, FileEdit } from "../../protocol/content"
import type { Layer, Pending, ReviewEvent } from "../../protocol/review"
import type { SnapshotStore } from "../snapshots/store"
import { advance, freshLayer } from "./layers"

/** New reviews by path. Null is a file with nothing left to review. */
export type Moves = Map<string, Pending | null>

export const movedEvent = (moves: Moves): ReviewEvent => ({
  type: "review-moved",
  set: [...moves.values()].filter((pending) => pending !== null),
  done: [...moves].flatMap(([path, pending]) => (pending ? [] : path)),
})

export function withLayers(pending: Pending, all: Layer | null, latest: Layer | null): Pending | null {
  return all && { ...pending, all, latest, work: pending.latest && !latest ? null : pending.work }
}

export async function mapLayers(pending: Pending, change: (layer: Layer) => Promise<Layer | null>) {
  return withLayers(pending, await change(pending.all), pending.latest && (await change(pending.latest)))
}

export async function afterUsersEdit(
  store: SnapshotStore,
  pending: Pending | null,
  next: Entry | null,
  writer: "user" | "restore" = "user",
) {
  return pending && mapLayers(pending, (layer) => advance(store, pending.path, layer, next, writer))
}

export interface Maker extends Pick<Pending, "work" | "sessions" | "origin"> {
  author: "agent" | "unknown"
}

export async function afterAgentsEdit(
  store: SnapshotStore,
  known: Pending | null,
  { path, before, after }: FileEdit,
  by: Maker,
): Promise<Pending | null> {
  const fresh = freshLayer(before, after, by.author)
  const pending = await afterUsersEdit(store, known, before)
  const origin = by.origin && { origin: by.origin }
  if (!pending) return fresh && { path, all: fresh, latest: null, work: by.work, sessions: by.sessions, ...origin }
  const sessions = uniq([...pending.sessions, ...by.sessions])
  const next = await mapLayers(pending, (layer) => advance(store, path, layer, after, by.author))
  const isNewWork = by.work !== null && by.work !== pending.work
  return next && { ...next, sessions, ...(isNewWork && { work: by.work, latest: fresh }) }
}
