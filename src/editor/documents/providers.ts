import * as vscode from "vscode"

interface LiveText {
  read(uri: vscode.Uri): string | Promise<string>
  /** Open documents are read again on this event. */
  onDidChange: vscode.Event<unknown>
  /** For a scheme in which only some documents can change. */
  follows?(uri: vscode.Uri): boolean
}

/** Serves read-only text that follows its source while it is open. */
export function serveLiveText(scheme: string, text: LiveText): vscode.Disposable {
  const changed = new vscode.EventEmitter<vscode.Uri>()
  return vscode.Disposable.from(
    changed,
    text.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments)
        if (uri.scheme === scheme && (text.follows?.(uri) ?? true)) changed.fire(uri)
    }),
    vscode.workspace.registerTextDocumentContentProvider(scheme, {
      onDidChange: changed.event,
      provideTextDocumentContent: (uri) => text.read(uri),
    }),
  )
}

interface Files {
  read(uri: vscode.Uri): Promise<Uint8Array>
  /** Without it the files are read-only. */
  write?: (uri: vscode.Uri, content: Uint8Array) => Promise<void>
  mtime?(uri: vscode.Uri): number | undefined
  onDidChange?: vscode.Event<vscode.FileChangeEvent[]>
}

/** Serves single files, each named by its URI's query. As bytes, so that encodings and images work as on disk. */
export function serveFiles(scheme: string, files: Files): vscode.Disposable {
  async function readFile(uri: vscode.Uri) {
    // VS Code also asks about the folders above a file, and about other files in them.
    if (!uri.query) throw vscode.FileSystemError.FileNotFound(uri)
    return files.read(uri)
  }
  const nothing = () => new vscode.Disposable(() => {})
  const refuse = () => {
    throw vscode.FileSystemError.NoPermissions(files.write ? "This can only be edited." : "This cannot be changed.")
  }
  const provider: vscode.FileSystemProvider = {
    readFile,
    async stat(uri) {
      const { length: size } = await readFile(uri)
      return { type: vscode.FileType.File, ctime: 0, mtime: files.mtime?.(uri) ?? 0, size }
    },
    readDirectory: () => [],
    onDidChangeFile: files.onDidChange ?? nothing,
    watch: nothing,
    createDirectory: () => {},
    writeFile: files.write ?? refuse,
    delete: refuse,
    rename: refuse,
  }
  return vscode.workspace.registerFileSystemProvider(scheme, provider, {
    isReadonly: !files.write,
    isCaseSensitive: true,
  })
}
