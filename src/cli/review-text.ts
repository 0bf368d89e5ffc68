import { relative, resolve, sep } from "node:path"
import { compact } from "es-toolkit"
import { ParallaxError } from "../base/errors"
import { realPathOf } from "../base/files/paths"
import { pathsOf } from "../base/lists"
import { count, printable, shortId } from "../base/words"
import { type ChangedFile, type Hunk, modeChangeOf, type Watching, type Written } from "../protocol/review"
import { interrupted, type JsonOption, NO, report, YES } from "./output"
import { askYesNo } from "./terminal"

const PROGRESS_MS = 1000
const AUTHORS = { agent: "", unknown: " unattributed", both: " edited by you too" }

/** Keeps the files at or below `paths`, which are relative to the current folder. */
export async function within<T extends ChangedFile>(root: string, paths: string[], files: T[]): Promise<T[]> {
  if (paths.length === 0) return files
  const here = await realPathOf(process.cwd())
  const names = await Promise.all(
    paths.flatMap((path) => [Promise.resolve(resolve(here, path)), realPathOf(resolve(here, path))]),
  )
  const wanted = names.map((name) => relative(root, name).replaceAll(sep, "/"))
  const isWanted = (path: string) => wanted.some((one) => one === "" || path === one || path.startsWith(`${one}/`))
  return files.filter(({ path, from }) => isWanted(path) || (from !== null && isWanted(from)))
}

export function headline(file: ChangedFile, notes: string[] = []) {
  const { path, from, kind, opaque, added, removed } = file
  const counts = added + removed > 0 && `+${added} -${removed}`
  const parts = compact([kind, opaque ?? counts, modeChangeOf(file), ...notes])
  return `${from ? `${from} -> ` : ""}${path} (${parts.join(", ")})`
}

/** `lines` are those of a file that is handled whole. */
export function hunkText(hunk: Hunk, withId: boolean, lines: string[]) {
  const place = { lines: `line ${hunk.start + 1}`, mode: "executable bit", file: "whole file" }[hunk.scope]
  return [
    `@@ ${place} @@${withId ? ` ${hunk.id}${AUTHORS[hunk.author]}` : ""}`,
    ...hunk.removed.map((line) => `-${line}`),
    ...hunk.added.map((line) => `+${line}`),
    ...lines,
  ].join("\n")
}

/** Shows what would be written, and asks unless `--yes` was given. */
export async function confirm(options: JsonOption & { yes?: boolean }, preview: string, question: string) {
  if (options.yes) return true
  if (!process.stdin.isTTY || options.json)
    throw new ParallaxError(`Nothing was written. Add --yes to go on.\n${preview}`, "INVALID_INPUT")
  console.log(printable(preview))
  if (await askYesNo(question)) return true
  report(options, NO, { json: {}, text: "Nothing was written." })
  return false
}

/** Runs a write that Ctrl+C stops between two files. One that takes a while says how far it is. */
export async function watched(verb: string, write: (watching: Watching) => Promise<Written>) {
  let progress = "preparing"
  const timer = setInterval(() => console.error(`${verb}: ${progress}`), PROGRESS_MS)
  try {
    return await write({ signal: interrupted(), onProgress: (done, total) => (progress = `${done} of ${total} files`) })
  } finally {
    clearInterval(timer)
  }
}

export const leftAloneText = ({ leftAlone }: Pick<Written, "leftAlone">) =>
  leftAlone.map(({ path, reason }) => `Left alone: ${path}: ${reason}.`)

/** `expected` is how many files the preview already said would be left alone. */
export function reportWritten(
  options: JsonOption,
  verb: string,
  written: Written,
  { expected = 0, names = pathsOf(written.files) } = {},
) {
  const { files, leftAlone, reversal, unfinished = null } = written
  const text = [
    `${verb} ${count(names.length, "file")}.`,
    ...names.map((name) => `  ${name}`),
    ...leftAloneText(written),
  ]
  if (unfinished) text.push(unfinished)
  else if (reversal) text.push(`\`parallax redo ${shortId(reversal)}\` takes this back.`)
  report(options, unfinished || leftAlone.length > expected || files.length === 0 ? NO : YES, {
    json: { files: files.map(({ path }) => path), leftAlone, id: reversal, unfinished },
    text: text.join("\n"),
  })
}
