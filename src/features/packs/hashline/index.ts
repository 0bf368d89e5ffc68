import { isUtf8 } from "node:buffer"
import { access, constants, readFile, stat, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { createTwoFilesPatch } from "diff"
import * as z from "zod"
import { ParallaxError, statusOfError } from "../../../base/errors"
import { unlessMissing } from "../../../base/files/files"
import { writeWhole } from "../../../base/files/write-whole"
import { locate } from "../../../core/gate/targets"
import type { Workspace } from "../../../core/journal/workspace"
import { type Pack, type PackCall, packTool } from "../pack"
import { applyEdits, Edit } from "./edits"
import { refOf, splitLines, tagsOf } from "./lines"

// @limit bytes: A file for `hashline_edit`
const MAX_BYTES = 5_000_000
/** OpenCode cuts the lines that it shows at about this length. */
const CUT_LINE_CHARS = 1000

async function open(workspace: Workspace, requested: string) {
  const { place, path } = await locate(workspace, requested)
  if (place !== "inside")
    throw new ParallaxError(`${requested} is not a file of this workspace. Use another edit tool.`, "INVALID_INPUT")
  const file = join(workspace.root, path)
  const stats = await unlessMissing(stat(file))
  if (!stats?.isFile()) throw new ParallaxError(`${path} is no file. Create it with another tool.`, "INVALID_INPUT")
  const bytes = stats.size > MAX_BYTES ? null : await readFile(file)
  if (!bytes || !isUtf8(bytes))
    throw new ParallaxError(`${path} is over 5 MB or not UTF-8. Use another edit tool.`, "UNSUPPORTED")
  return { file, path, content: bytes.toString(), isShared: stats.nlink > 1 }
}

/** A line gets its tag only if it is on disk as it was shown. */
async function tagRead(workspace: Workspace, requested: string, shown: string) {
  const opened = await open(workspace, requested).catch(() => null)
  if (!opened) return shown
  const { lines } = splitLines(opened.content)
  const tags = tagsOf(lines)
  return shown.replace(/(?<=^|\n)(\d+): ([^\n]*)/g, (row, number: string, text: string) => {
    const at = Number(number) - 1
    const [line, tag] = [lines[at], tags[at]]
    const start = (whole: string) => whole.replace(/^\uFEFF/, "").slice(0, CUT_LINE_CHARS)
    return line && tag && start(line.text) === start(text) ? `${refOf(at, tag)}|${text}` : row
  })
}

/** A conflict shows the file's lines, so a made-up tag must not open a file that `read` may not. */
async function editOrShow(file: string, content: string, edits: Edit[], call: PackCall) {
  try {
    return applyEdits(content, edits)
  } catch (error) {
    if (statusOfError(error) === "CONFLICT") await call.permitRead(file)
    throw error
  }
}

const edit = packTool({
  description:
    "Edit a file by the LINE#TAG that read shows before each `|`. Every ref names the file as you read it. append and prepend insert after and before ref.",
  args: z.object({ file: z.string().min(1), edits: z.array(Edit).min(1).max(1000) }),
  async run({ file: requested, edits }, call) {
    const { file, path, content } = await open(call.workspace, requested)
    const edited = await editOrShow(file, content, edits, call)
    if (edited.content === content) return `${path} already reads so. Nothing was written.`
    await access(file, constants.W_OK).catch(() => {
      throw new ParallaxError(`${path} is read-only. Ask the user whether it may change.`, "ESCALATE")
    })
    await call.permitEdit(file, createTwoFilesPatch(file, file, content, edited.content))
    call.signal.throwIfAborted()

    // A permission prompt can stay open for a long time.
    const now = await open(call.workspace, requested)
    if (now.file !== file || now.content !== content)
      throw new ParallaxError(`${path} changed while this waited. Nothing was written. Read it again.`, "CONFLICT")
    // A new file would leave the other names of a hard link with the old content.
    await (now.isShared ? writeFile(file, edited.content) : writeWhole(file, edited.content))
    return `Edited ${path}.\n${edited.shown}`
  },
})

export default { tools: { hashline_edit: edit }, atRead: tagRead } satisfies Pack
