/** When what a run in a copy has shown of the docs that a check opens speaks for other content too. */
import { posix } from "node:path"
import { escapeRegExp } from "es-toolkit"
import { pathsOf } from "../../base/lists"
import type { CheckRun } from "../../protocol/checks"
import type { FileEdit } from "../../protocol/content"
import { patternOf } from "../../toolchains"
import { fileKind, languageOf } from "../../toolchains/file-kinds"
import type { SnapshotStore } from "../snapshots/store"
import { hunksOf, isTooLarge, textOf } from "./content"
import { countRan } from "./names"
import { RunCache } from "./run-cache"
import type { EvidenceContext } from "./types"

const MOST_FILES_READ = 3000
const MOST_EDITS_SINCE = 50
/** Code that opens files or starts programs, which a new test may call. */
const OPENS_FILES = patternOf(
  ({ tests }) => tests?.opensFiles,
  /\bf?open\w*\(|\.Open\w*\(|[rR]ead_?([fF]ile|[dD]ir|[tT]ext|[aA]ll|[bB]ytes|to_)|[gG]lob\w*\(|\bFiles?[.:]|\b(popen|system|Process)\b/,
)
/** Words with which new code could have a library do so. */
const MAY_READ_FILES =
  /file|dir\b|dirname|path|glob(?!al)|walk|(?<![a-z])(read|load|exec)|spawn|command|cwd|["'`]\.\.?\/?["'`]/i
/** It changes no access time. */
const ASKS_FOR_SIZE = /\b[lf]?[sS]tat(Sync)?\(|getsize|\b[mM]etadata\(|File(\.size|Info)|\bfilesize\(/
const COMMENT = /^[ \t]*(\/\/(?!go:)|#(?![![])|\/?\*).*/gm

const isCode = (path: string) => languageOf(path) !== null && ["source", "test"].includes(fileKind(path))

async function codeHas(store: SnapshotStore, tree: string, patterns: RegExp[]) {
  const code = [...(await store.list(tree))].filter(([path]) => isCode(path))
  if (code.length > MOST_FILES_READ) return true
  for (const [, entry] of code) {
    const text = (await textOf(store, entry)).replace(COMMENT, "")
    if (patterns.some((pattern) => pattern.test(text)) || (!text && (await isTooLarge(store, entry)))) return true
  }
  return false
}

/** A doc that is read may lead to others, and a setting may bring in a tool that reads them. */
async function mayReadMore(store: SnapshotStore, { path, before, after }: FileEdit) {
  if (!isCode(path)) return true
  const hunks = hunksOf(await textOf(store, before), await textOf(store, after))
  return hunks.some(({ added }) => MAY_READ_FILES.test(added.join("\n").replace(COMMENT, "")))
}

/** The docs that the check does not open on `tree`, where it gave `run`. Null where that is not known. */
export async function docsUnreadOn({ store, cacheDir, root }: EvidenceContext, tree: string, run: CheckRun) {
  const seen = await new RunCache(cacheDir, root).unreadDocs(run.check)
  // Its content may have been pruned from the store since.
  const edits = seen && (await store.diff(seen.tree, tree).catch(() => null))
  if (!seen || !edits) return null
  const since = edits.filter(({ path }) => !seen.paths.includes(path))
  if (since.length === 0 && seen.hadIgnoredFiles && seen.testsRun >= countRan(run)) return seen.paths
  if (since.length > MOST_EDITS_SINCE || (await codeHas(store, tree, [OPENS_FILES]))) return null
  for (const edit of since) if (await mayReadMore(store, edit)) return null
  return seen.paths
}

/** Whether `run`, which was made on the content `ran`, speaks for `tree`. */
export async function differOnlyInUnreadDocs(context: EvidenceContext, ran: string, tree: string, run: CheckRun) {
  const edits = await context.store.diff(ran, tree).catch(() => null)
  if (!edits?.every(({ path, before, after }) => fileKind(path) === "docs" && before?.mode === after?.mode))
    return false
  if (edits.length === 0) return true
  const docs = pathsOf(edits)
  const unread = await docsUnreadOn(context, tree, run)
  // A test that needs a service may end early in a copy, before it gets to the doc.
  const named = new RegExp(docs.map((path) => escapeRegExp(posix.basename(path))).join("|"))
  return docs.every((path) => unread?.includes(path)) && !(await codeHas(context.store, tree, [named, ASKS_FOR_SIZE]))
}

/** Whether a further run in a copy could let a later edit of docs pass without one. */
export async function isWorthWatching(context: EvidenceContext, tree: string, run: CheckRun) {
  const hasDocs = [...(await context.store.list(tree)).keys()].some((path) => fileKind(path) === "docs")
  return hasDocs && !(await docsUnreadOn(context, tree, run)) && !(await codeHas(context.store, tree, [ASKS_FOR_SIZE]))
}
