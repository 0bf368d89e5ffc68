import { waitUntil } from "../support/editor"

/** The webview in sight whose heading has this text. */
function frameWith(editor, selector, hasText) {
  async function find() {
    for (const frame of editor.page.frames().slice(1)) {
      const title = frame.locator(selector, { hasText }).first()
      if (await title.isVisible().catch(() => false)) return frame
    }
  }
  return waitUntil(find, Boolean, { what: `a webview headed "${hasText}"` })
}

export const debatePanel = (editor, heading) => frameWith(editor, "#root header h1", heading)

/** A page in the Markdown preview that has this text. */
export const renderedPage = (editor, text) => frameWith(editor, ".markdown-body", text)
