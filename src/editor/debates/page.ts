import { randomBytes } from "node:crypto"
import * as vscode from "vscode"

/** Loads the panel's script, style and icon font, and lets the page load nothing else. */
export function loadPage(webview: vscode.Webview, extension: vscode.Uri): void {
  const folder = vscode.Uri.joinPath(extension, "dist", "webview")
  const address = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString()
  const nonce = randomBytes(16).toString("base64")
  const policy = [
    "default-src 'none'",
    "base-uri 'none'",
    "form-action 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
  ]
  webview.options = { enableScripts: true, enableCommandUris: false, localResourceRoots: [folder] }
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Debate</title>
<link rel="stylesheet" href="${address("debate.css")}">
</head>
<body>
<main id="loading"><p>Loading the debate… If this takes long, the page is loaded again. The debate itself goes on.</p></main>
<div id="root"></div>
<script nonce="${nonce}" src="${address("debate.js")}"></script>
</body>
</html>`
}
