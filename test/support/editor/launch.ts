// The two ways to get a workbench page. Each returns { page, pid, stop }.
import { resolveCliPathFromVSCodeExecutablePath } from "@vscode/test-electron"
import { _electron as electron, chromium } from "playwright-core"
import { inherit } from "../home"
import { killTree } from "../process"
import { startCodeServer } from "./code-server"
import { installExtension, makeProfile } from "./profile"

const LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1, EXCLUDE localhost"

export async function launchWeb({ editor, viewport, ...options }) {
  const server = await startCodeServer({ command: editor.command, ...options })
  let browser
  async function stop() {
    // The server goes first, while all that it started is still below it.
    server.kill()
    await Promise.all([server.closed, browser?.close()])
  }
  try {
    const { HOME, TMPDIR, PATH } = options.env
    const args = [LOOPBACK_ONLY, "--disable-gpu", "--disable-quic"]
    browser = await chromium.launch({ executablePath: editor.chromium, args, env: { HOME, TMPDIR, PATH } })
    const page = await browser.newPage({ viewport, permissions: ["clipboard-read", "clipboard-write"] })
    await page.goto(server.url, { timeout: 90_000 })
    return { page, pid: server.child.pid, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

export async function launchDesktop({ editor, viewport, dir, target, vsix, settings, env: given, trusted }) {
  const env = { ...inherit(["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"]), ...given, VSCODE_CLI: "1" }
  const flags = [...makeProfile(dir, settings), ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])]
  await installExtension([resolveCliPathFromVSCodeExecutablePath(editor.executable), ...flags], vsix, env)
  const args = [
    ...flags,
    ...[LOOPBACK_ONLY, "--skip-welcome", "--skip-release-notes", "--disable-updates", "--use-inmemory-secretstorage"],
    ...(trusted ? ["--disable-workspace-trust"] : []),
    target,
  ]
  const app = await electron.launch({ executablePath: editor.executable, args, env })
  const child = app.process()
  const exited = new Promise((resolve) => child.once("exit", resolve))
  async function stop() {
    if (child.exitCode === null && child.signalCode === null) killTree(child.pid)
    await exited
  }
  try {
    const page = await app.firstWindow()
    await page.setViewportSize(viewport)
    return { page, pid: child.pid, stop }
  } catch (error) {
    await stop()
    throw error
  }
}
