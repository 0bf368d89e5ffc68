import * as vscode from "vscode"
import { Owner } from "../lifecycle"

const SCHEME = "parallax-doctor"

/** Shows doctor's table in VS Code's own Markdown preview. A table is not kept across a reload: it would be old. */
export class DoctorPages extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<vscode.Uri>())
  private readonly pages = new Map<string, string>()

  constructor() {
    super()
    this.own(
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        onDidChange: this.changed.event,
        provideTextDocumentContent: ({ path }) => this.pages.get(path) ?? "Run **Parallax: Doctor** for a new table.",
      }),
    )
  }

  async show(title: string, table: string) {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title}.md` })
    this.pages.set(uri.path, `# Parallax: ${title}\n\n${table}`)
    this.changed.fire(uri)
    const document = await vscode.workspace.openTextDocument(uri)
    // The user may have turned the Markdown extension off.
    await vscode.commands
      .executeCommand("markdown.showPreview", uri)
      .then(undefined, () => vscode.window.showTextDocument(document))
  }
}
