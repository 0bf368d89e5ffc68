// Lays a working copy out: the user's present content, with some edits on top, and records of its own.
import { copyFile, cp, mkdir, rm } from "node:fs/promises"
import { join } from "node:path"
import { unlessMissing } from "../../../base/files/files"
import { isWithin } from "../../../base/files/paths"
import { withLock } from "../../../base/log/lock"
import { removeFolder } from "../../../core/evidence/scratch/folders"
import type { Workspace } from "../../../core/journal/workspace"
import { findRepository } from "../../../core/snapshots/repository"
import type { CopyOf } from "../../../core/store/copy-of"
import { MODELS_FILE, pathsFor } from "../../../core/store/paths"
import { configInForce } from "../../../core/tracking/config-in-force"
import type { Environment } from "../../../protocol/checks"
import { type FileEdit, NOT_STORED, Surroundings, SYMLINK } from "../../../protocol/content"
import { Content, treeForCopies } from "./content"
import { prepareEnvironment } from "./environment"
import { keepPackages, pathsInRoot, placePackages } from "./packages"

/** What a team shares in `.parallax/`, and a person's answers beside the journal. */
const SHARED = ["memory", "plans", "scripts", MODELS_FILE]
const ANSWERS = ["unconfined-runs.jsonl", "scripts.jsonl"]

/** The user's files at one moment. */
export type Present = Awaited<ReturnType<typeof readPresent>>

/** The journal's lock keeps it from seeing half of a landing. */
export async function readPresent(origin: Workspace) {
  const { store, journal } = origin
  const takenAt = Date.now()
  const { tree } = await journal.transact(() => store.snapshot())
  const config = await configInForce(origin)
  const [forCopies, stored] = await Promise.all([
    treeForCopies(origin, tree, config),
    store.surroundings(tree, takenAt),
  ])
  const { files = [], unread = [] } = (await store.readRecord(stored, Surroundings)) ?? {}
  const ignored = files.filter(({ entry }) => entry.mode !== NOT_STORED).map(({ path }) => path)
  return { ...forCopies, tree, config, ignored, layout: [unread, files.filter(({ entry }) => entry.mode === SYMLINK)] }
}

export const withEdits = ({ store }: Workspace, tree: string, edits: FileEdit[]) =>
  store.overlay(tree, new Map(edits.map(({ path, after }) => [path, after])))

export const contentOf = async ({ store }: Workspace, tree: string) => new Set((await store.list(tree)).keys())

interface Order {
  present: Present
  edits: FileEdit[]
  /** The root whose packages it gets. With null it keeps those that it has. */
  packagesFrom: string | null
  env: Environment
  signal?: AbortSignal
}

export async function lay(origin: Workspace, copy: CopyOf, order: Order) {
  await forgetRecords(origin, copy)
  const content = new Content(origin, await findRepository(origin.root), copy)
  try {
    await layFiles(origin, copy, content, order)
  } catch {
    order.signal?.throwIfAborted()
    await content.discard()
    await layFiles(origin, copy, content, { ...order, packagesFrom: order.packagesFrom ?? origin.root })
  }
  await shareRecords(origin, copy)
}

async function layFiles(origin: Workspace, copy: CopyOf, content: Content, order: Order) {
  const { present, edits, packagesFrom, env, signal } = order
  const { base, large, layout, config } = present
  const whole = await withEdits(origin, base, edits)
  const paths = () => contentOf(origin, whole)
  const kept = packagesFrom === null && (await keepPackages(copy, await paths()))
  await content.checkOut(base)
  const packages =
    kept || (await placePackages(copy, { root: packagesFrom ?? "", content: paths, layout, large, env, signal }))
  const inRoot = pathsInRoot(copy, packages)
  const ignored = present.ignored.filter((path) => !inRoot.some((one) => isWithin(one, path)))
  // They stay ignored whatever becomes of `.gitignore`, or the user's `.env` would pass for a new file of the feature's.
  await Promise.all([content.clean(inRoot), content.commit(base, [...inRoot, ...ignored])])
  await content.addIgnored(ignored)
  if (whole !== base) await content.checkOut(whole)
  await prepareEnvironment(origin, copy, { tree: whole, config, packages, env })
}

/** Its snapshots and cached runs stay warm. */
async function forgetRecords(origin: Workspace, { root }: CopyOf) {
  const { own, journal, state } = pathsFor(root, origin.paths.home)
  await mkdir(own, { recursive: true, mode: 0o700 })
  await withLock(journal, () => rm(journal, { force: true }))
  await removeFolder(state)
}

async function shareRecords({ paths }: Workspace, { root }: CopyOf) {
  const { own, state } = pathsFor(root, paths.home)
  await Promise.all([
    ...SHARED.map((name) =>
      unlessMissing(cp(join(paths.state, name), join(state, name), { recursive: true, preserveTimestamps: true })),
    ),
    ...ANSWERS.map((name) =>
      copyFile(join(paths.own, name), join(own, name)).catch(() => rm(join(own, name), { force: true })),
    ),
  ])
}
