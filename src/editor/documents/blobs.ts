import * as vscode from "vscode"
import type { Projects } from "../workspace/projects"
import { BLOB_SCHEME, BlobQuery } from "./uris"

/** Serves stored versions as bytes, so that VS Code treats encodings, images and binary files as it does on disk. */
export function serveBlobs(projects: Projects): vscode.Disposable {
  async function readFile(uri: vscode.Uri): Promise<Uint8Array> {
    // VS Code also asks about the folders above a file, and about other files in them.
    if (!uri.query) throw vscode.FileSystemError.FileNotFound(uri)
    const { project, blob } = BlobQuery.parse(JSON.parse(uri.query))
    return blob ? (await projects.get(project)).engine.readBlob(blob) : new Uint8Array()
  }
  const refuse = () => {
    throw vscode.FileSystemError.NoPermissions("A stored version cannot be changed.")
  }
  const nothing = () => new vscode.Disposable(() => {})

  const provider: vscode.FileSystemProvider = {
    readFile,
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await readFile(uri)).length }),
    readDirectory: () => [],
    onDidChangeFile: nothing,
    watch: nothing,
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  }
  return vscode.workspace.registerFileSystemProvider(BLOB_SCHEME, provider, { isReadonly: true, isCaseSensitive: true })
}
