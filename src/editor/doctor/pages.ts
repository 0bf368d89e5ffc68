import * as vscode from "vscode"
import { escapeMarkdown } from "../../engine/verdicts"
import { closePage, pageUri, showPage } from "../documents/rendered"
import { Owner } from "../lifecycle"
import type { Project } from "../workspace/project"

const SCHEME = "parallax-doctor"

/** Shows doctor's newest table. It is not kept across a reload: it would be old. */
export class DoctorPages extends Owner {
  private shown: { uri: vscode.Uri; text: string } | undefined

  constructor() {
    super()
    this.own(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: () => this.shown?.text ?? "Run **Parallax: Doctor** for a new table.",
      }),
    )
  }

  async show({ folder, key }: Project, title: string, table: string) {
    const now = new Date()
    const uri = pageUri(SCHEME, `${title} (${folder.name})`, { project: key })
    const heading = `# ${title}: ${escapeMarkdown(folder.name)}\n\n${escapeMarkdown(folder.uri.fsPath)}, ${now.toLocaleString()}`
    const earlier = this.shown
    this.shown = { uri, text: `${heading}\n\n${table}` }
    if (earlier) await closePage(earlier.uri)
    await showPage(uri)
  }
}
