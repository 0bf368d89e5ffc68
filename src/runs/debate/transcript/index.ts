import { lstat, readFile } from "node:fs/promises"
import { join } from "node:path"
import { messageOf, ParallaxError } from "../../../base/errors"
import { readText, unlessMissing } from "../../../base/files/files"
import type { DebateView } from "../../../protocol/debate-view"
import { createWhole, prepareFolder, replaceWhole } from "./files"
import { transcriptHtml } from "./html"
import { dateOf, transcriptMarkdown } from "./markdown"
import { parseTranscript } from "./parse"

const SLUG = /^[a-z0-9]+(-[a-z0-9]+)*$/
const MAX_SLUG = 100

/** Writes both transcripts into `folder`, which is relative to `root`, and gives their paths. Safe to repeat. */
export async function writeTranscript(
  root: string,
  view: DebateView,
  folder: string,
): Promise<{ markdown: string; html: string }> {
  const text = transcriptMarkdown(view)
  const slug = SLUG.test(view.slug) && view.slug.length <= MAX_SLUG ? view.slug : view.kind
  const markdown = await writeUnderFreeName(join(await prepareFolder(root, folder), `${dateOf(view)}-${slug}`), text)
  try {
    return { markdown, html: await rebuildHtml(markdown) }
  } catch (error) {
    throw new ParallaxError(`${markdown} was written, but its HTML was not. ${messageOf(error)}`, "UNAVAILABLE")
  }
}

async function writeUnderFreeName(stem: string, text: string): Promise<string> {
  for (let copy = 1; ; copy++) {
    const name = copy === 1 ? stem : `${stem}-${copy}`
    const file = `${name}.md`
    if ((await readFile(file, "utf8").catch(() => null)) === text) return file
    if (!(await unlessMissing(lstat(`${name}.html`))) && (await createWhole(file, text))) return file
  }
}

/** Writes the HTML of a Markdown transcript beside it, and gives its path. */
export async function rebuildHtml(markdown: string): Promise<string> {
  if (!/\.md$/i.test(markdown))
    throw new ParallaxError(`${markdown} is not a Markdown file. Name a transcript's .md.`, "INVALID_INPUT")
  const html = markdown.replace(/\.md$/i, ".html")
  try {
    const text = await readText(markdown)
    if (text === null) throw new ParallaxError("There is no such file.", "INVALID_INPUT")
    await replaceWhole(html, transcriptHtml(parseTranscript(text)))
    return html
  } catch (error) {
    throw new ParallaxError(`${markdown}: ${messageOf(error)}`, "INVALID_INPUT")
  }
}
