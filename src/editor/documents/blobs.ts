import type * as vscode from "vscode"
import type { Projects } from "../workspace/projects"
import { serveFiles } from "./providers"
import { BLOB_SCHEME, BlobQuery } from "./uris"

/** Serves the stored versions of files. */
export const serveBlobs = (projects: Projects): vscode.Disposable =>
  serveFiles(BLOB_SCHEME, {
    async read(uri) {
      const { project, blob } = BlobQuery.parse(JSON.parse(uri.query))
      return blob ? (await projects.get(project)).engine.readBlob(blob) : new Uint8Array()
    },
  })
