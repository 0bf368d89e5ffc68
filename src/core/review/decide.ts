import { uniq } from "es-toolkit"
import { ParallaxError } from "../../base/errors"
import { byPath, pathsOf } from "../../base/lists"
import { type Entry, sameEntry } from "../../protocol/content"
import type {
  Authorship,
  Layer,
  LeftAlone,
  Pending,
  PlannedFile,
  Selection,
  Watching,
  Written,
} from "../../protocol/review"
import { type Block, type Marked, mostCautious, undoBlocks } from "../hunks/blocks"
import { authorOf, modeId, wholeId } from "../hunks/describe"
import { advance, layerOf, narrow, openLayer } from "../hunks/layers"
import { readable } from "../hunks/lines"
import { joinLines, overlap } from "../hunks/merge"
import { movedEvent, type Moves, withLayers } from "../hunks/pending"
import type { Workspace } from "../journal/workspace"
import { mapLimited } from "../snapshots/disk"
import type { SnapshotStore } from "../snapshots/store"
import { observe } from "../tracking/observe"
import { writeFiles } from "../write"
import { isLost, onlyCopyOf } from "../write/screen"
import { placeOf, prefixed } from "./comments"
import { secrecyIn } from "./confidential"
import { layerIn, type Scope } from "./list"

const QUOTED_LINES = 4
const OVERLAP = "your own edit overlaps the agent's"
const EDITED_SINCE = "the agent added it and you have edited it since, so only you can delete it"
const UNATTRIBUTED = "it may be your own edit, so it is only undone by itself"

/** What a selection names in one file, as far as that is still there. */
interface Chosen {
  pending: Pending
  layer: Layer
  marked: Marked | null
  blocks: Block[]
  /** The whole file, or where there are lines, its mode. */
  rest: boolean
}

async function choose(store: SnapshotStore, files: Map<string, Pending>, selection: Selection, scope: Scope) {
  const ids = new Set(selection.hunks.flatMap((id) => id.split("+")))
  const chosen: Chosen[] = []
  for (const path of selection.from ? [selection.from, selection.path] : [selection.path]) {
    const pending = files.get(path)
    if (!pending) return []
    const layer = layerIn(pending, scope)
    const marked = await openLayer(store, path, layer)
    const blocks = marked?.blocks.filter(({ id }) => ids.has(id)) ?? []
    const rest = ids.has(marked ? modeId(path, layer) : wholeId(path, layer))
    if (blocks.length === 0 && !rest) return []
    chosen.push({ pending, layer, marked, blocks, rest })
  }
  return chosen
}

/** The newest change's share of a file, less what was decided. */
async function latestWithout(store: SnapshotStore, { pending, blocks, rest }: Chosen) {
  const { path, latest } = pending
  const marked = latest && (await openLayer(store, path, latest))
  if (!latest || !marked) return null
  const isDecided = (own: Block) =>
    blocks.some((block) => overlap(own, block) || (block.start <= own.start && own.end <= block.end))
  return narrow(store, latest, { ...marked, blocks: marked.blocks.filter((own) => !isDecided(own)) }, !rest)
}

/** Writes no file. Returns how many files it took hunks from. With `trees`, the content must be one of them. */
export function keep(workspace: Workspace, selections: Selection[], trees?: string[]): Promise<number> {
  const { store } = workspace
  return workspace.journal.transact(async (draft) => {
    const { seen } = await observe(workspace, draft)
    if (trees && !trees.includes(seen.tree))
      throw new ParallaxError("The files changed just now, so nothing was kept. Try again.", "CONFLICT")
    const files = byPath(draft.state.review.pending)
    const moves: Moves = new Map()
    for (const selection of merged(selections)) {
      for (const chosen of await choose(store, files, selection, "all")) {
        const { pending, layer, marked, blocks, rest } = chosen
        const left = marked && { ...marked, blocks: marked.blocks.filter((block) => !blocks.includes(block)) }
        const all = left && (await narrow(store, layer, left, !rest))
        moves.set(pending.path, withLayers(pending, all, all && (await latestWithout(store, chosen))))
      }
    }
    if (moves.size > 0) draft.append(movedEvent(moves))
    return moves.size
  })
}

function merged(selections: Selection[]) {
  const all = new Map<string, Selection>()
  for (const one of selections)
    all.set(one.path, { ...one, hunks: [...(all.get(one.path)?.hunks ?? []), ...one.hunks] })
  return [...all.values()]
}

export interface UndoOptions extends Watching {
  /** The one that the hunks were listed with. */
  scope?: Scope
  /** The user named a file or everything, and no single hunk. Several hunks always count as that. */
  bulk?: boolean
}

export function undo(
  workspace: Workspace,
  selections: Selection[],
  { scope = "all", bulk, ...watching }: UndoOptions,
): Promise<Written> {
  const { store } = workspace
  const isBulk = bulk || uniq(selections.flatMap(({ hunks }) => hunks)).length > 1
  return workspace.journal.transact(async (draft) => {
    await observe(workspace, draft)
    const { pending } = draft.state.review
    const files = byPath(pending)
    const isSecret = secrecyIn(draft.state)
    const outcomes = await mapLimited(merged(selections), async (selection) => {
      const refused: LeftAlone[] = []
      const plans: (PlannedFile | null)[] = []
      const oldName = selection.from ? files.get(selection.from) : undefined
      for (const chosen of await choose(store, files, selection, scope)) {
        const source = await strandedSource(store, files, chosen.pending)
        if (source) refused.push({ path: chosen.pending.path, reason: onlyCopyOf([source]) })
        const allowed = source ? null : sift(chosen, { isBulk, oldName }, refused)
        const plan = allowed && (await planUndo(store, allowed))
        plans.push(plan && allowed && { ...plan, words: isSecret(plan.path) ? plan.path : wordsFor(allowed) })
      }
      return { refused, groups: plans.every((plan) => plan !== null) ? [plans] : [] }
    })
    const groups = outcomes.flatMap((outcome) => outcome.groups)
    const refused = outcomes.flatMap((outcome) => outcome.refused)
    const planned = byPath(groups.flat())
    const works = new Set([...planned.keys()].map((path) => files.get(path)?.work))
    const stillWaiting = new Set(
      pending.filter(({ path }) => planned.get(path)?.review !== null).map(({ work }) => work),
    )
    const written = await writeFiles(workspace, draft, {
      ...watching,
      purpose: { kind: "undo" },
      groups,
      lost: pathsOf(lostAmong(pending).filter(({ work }) => work === null || works.has(work))),
      refused: uniq(pathsOf(refused)),
      bringsBack: ({ work }) => works.has(work) && !stillWaiting.has(work),
    })
    return { ...written, leftAlone: [...refused, ...written.leftAlone] }
  })
}

/** Files whose earlier content no undo can put back: it was never stored, or the user has begun the file anew. */
function lostAmong(pending: Pending[]) {
  // A large file that was only moved is not lost.
  const present = new Set(pending.map(({ all }) => all.now?.blob))
  return pending.filter(({ all: { base, now, author } }) =>
    isLost({ before: now, after: base }) ? !present.has(base?.blob) : base !== null && author === "both",
  )
}

/** The path that this file was moved from, if its content is neither back there nor waiting to come back. */
async function strandedSource(store: SnapshotStore, files: Map<string, Pending>, { movedFrom }: Pending) {
  if (!movedFrom) return null
  const { path, entry } = movedFrom
  const source = files.get(path)
  const version = source ? source.all.base : await store.capture(path)
  return version?.blob === entry.blob ? null : path
}

/** Leaves out what may hold the user's work, and says so in `refused`. */
function sift(
  chosen: Chosen,
  { isBulk, oldName }: { isBulk: boolean; oldName?: Pending },
  refused: LeftAlone[],
): Chosen | null {
  const { pending, layer, marked } = chosen
  const { path } = pending
  function allows(author: Authorship, line: number | null) {
    const where = line === null ? "" : `at line ${line + 1}, `
    if (author === "both") refused.push(overlapIn(chosen, where, oldName))
    else if (author === "unknown" && isBulk) refused.push({ path, reason: where + UNATTRIBUTED })
    else return true
    return false
  }
  const blocks = marked ? chosen.blocks.filter((block) => allows(authorOf(marked, block), block.start)) : []
  const rest = chosen.rest && allows(layer.author, null)
  return blocks.length > 0 || rest ? { ...chosen, blocks, rest } : null
}

/** An added or renamed file has no earlier version under its own name, and an empty one is nothing to go back to. */
function overlapIn({ pending: { path, movedFrom }, layer }: Chosen, where: string, oldName?: Pending): LeftAlone {
  if (layer.base) return { path, reason: where + OVERLAP, conflict: { wanted: layer.base } }
  const source = oldName?.all.base ? { path: oldName.path, entry: oldName.all.base } : movedFrom
  if (!source) return { path, reason: EDITED_SINCE }
  const reason = `you have edited it since the agent renamed it, so only you can rename it back to ${source.path}`
  return { path, reason, conflict: { wanted: source.entry } }
}

async function planUndo(store: SnapshotStore, chosen: Chosen): Promise<PlannedFile | null> {
  const { pending, layer, marked, blocks, rest } = chosen
  const { path } = pending
  const { base, now } = layer
  let next: Entry | null = base
  let left: Layer | null = null
  if (marked && base && now) {
    const undone = undoBlocks(marked, blocks)
    next = { mode: rest ? base.mode : now.mode, blob: await store.write(joinLines(undone.lines)) }
    left = await layerOf(store, undone, { now: next, baseMode: base.mode, author: layer.author })
  }
  if (sameEntry(now, next)) return null
  let after: Pending | null
  if (layer === pending.all) {
    const latest = left && (await latestWithout(store, chosen))
    after = withLayers(pending, left, latest && (await advance(store, path, latest, next, "user")))
  } else {
    // What comes back is an earlier change's, and still waits for review.
    after = withLayers(pending, await advance(store, path, pending.all, next, "agent"), left)
  }
  const authors = [...blocks.map(({ author }) => author), ...(rest ? [layer.author] : [])]
  return { path, before: now, after: next, review: after, author: mostCautious(authors) }
}

function wordsFor({ pending: { path }, layer, marked, blocks, rest }: Chosen) {
  if (!marked) return `${path}: ${!layer.base ? "adding it" : !layer.now ? "deleting it" : "all of your edit"}`
  const lines = blocks.flatMap(({ start, end, lines: older }) => [
    placeOf({ path, start, end: start + 1 }),
    ...prefixed(older.map(readable), "-", QUOTED_LINES),
    ...prefixed(marked.lines.slice(start, end).map(readable), "+", QUOTED_LINES),
  ])
  return [...lines, ...(rest ? [`${path}: changing its mode`] : [])].join("\n")
}
