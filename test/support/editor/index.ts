// A real editor with the packaged extension, in a throw-away profile and home.
//
//   const editor = await openEditor({ folders: [project.root], env: makeEnv({ home, model }) })
//   await editor.runCommand("Parallax: Start OpenCode")
//   await editor.terminal.submit("Fix the bug")
//   await editor.statusBar.waitFor("Verified")
//
// The page objects are in ./workbench. In a suite, `inOneWindow` of test/editor/window.ts opens and closes the editor.
import { readdirSync, readFileSync, writeFileSync } from "node:fs"
import { isAbsolute, join } from "node:path"
import { fileURLToPath } from "node:url"
import { homeEnv, makeHome } from "../home"
import { opencodeBinary } from "../opencode"
import { descendantsOf, killSurvivors } from "../process"
import { findEditor } from "./install"
import { launchDesktop, launchWeb } from "./launch"
import { prepare, registerSelectors } from "./page-scripts"
import { packagedVsix } from "./profile"
import { WAIT_MS, waitUntil, workbenchOf } from "./workbench"

export { requireEditor } from "./install"
export { assertNamed } from "./names"
export { waitUntil } from "./workbench"

const SCREENSHOTS = fileURLToPath(new URL("../../../.cache/screenshots", import.meta.url))
const EXTENSION_HOST = /--type=extensionHost|node\.mojom\.NodeService.*--inspect-port/

// With these, all that a test reads is in the page, and nothing is saved or typed behind its back.
const DRIVABLE_SETTINGS = {
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.localEchoEnabled": "off",
  "window.dialogStyle": "custom",
  "window.menuStyle": "custom",
  "workbench.reduceMotion": "on",
  "workbench.colorTheme": "Default Dark Modern",
  // A tooltip under a resting pointer would cover the next row that a test clicks.
  "workbench.hover.delay": 3_600_000,
  // A terminal or a panel that takes the focus late would close it.
  "workbench.quickOpen.closeOnFocusLost": false,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "files.simpleDialog.enable": true,
  "security.workspace.trust.startupPrompt": "never",
}

/** These keep the built-in extensions that take seconds to start from starting. */
const LEAN_SETTINGS = {
  "files.associations": { "*.{js,ts}": "plaintext" },
  "git.enabled": false,
  "npm.autoDetect": "off",
}

function workspaceFile(dir, folders) {
  const file = join(dir, "test.code-workspace")
  writeFileSync(file, JSON.stringify({ folders: folders.map((path) => ({ path })) }))
  return file
}

/**
 * Opens `folders` (several make a multi-root workspace). `env` is laid over an isolated environment and reaches the
 * extension host and its terminals. `parallax.opencodePath` is the tests' OpenCode unless `settings` says otherwise.
 * With `trusted: false` the window starts in Restricted Mode. With `lean: false` Git and the language servers run too.
 */
export async function openEditor({
  folders,
  env = {},
  settings = {},
  trusted = true,
  lean = true,
  vsix = packagedVsix(),
  viewport = { width: 1440, height: 900 },
}) {
  const editor = await findEditor()
  if (editor.kind === "none") throw new Error(`${editor.reason}. Call requireEditor first, to skip instead.`)
  await registerSelectors()
  const home = makeHome()
  const { dir } = home
  const fullEnv = { ...homeEnv(home), ...env }
  const { page, pid, stop } = await (editor.kind === "desktop" ? launchDesktop : launchWeb)({
    editor,
    dir,
    vsix,
    viewport,
    trusted,
    env: fullEnv,
    target: folders.length === 1 ? folders[0] : workspaceFile(dir, folders),
    settings: {
      ...DRIVABLE_SETTINGS,
      ...(lean && LEAN_SETTINGS),
      "parallax.opencodePath": opencodeBinary(),
      ...settings,
    },
  })
  page.setDefaultTimeout(WAIT_MS)
  page.on("dialog", (dialog) => dialog.accept()) // the browser's "Leave this page?"
  const workbench = workbenchOf(page)
  /** Once our item is in the status bar, the workbench takes keys and knows our commands. */
  async function ready() {
    await page
      .locator('.statusbar-item[id^="parallax"]')
      .first()
      .waitFor({ timeout: 2 * WAIT_MS })
    await prepare(page)
  }

  // What an extension host started is no longer below the editor once that host has ended.
  const possibleOrphans = []

  async function close() {
    await stop()
    killSurvivors(possibleOrphans)
    home.remove()
  }

  /** Reloads the window as a user does. */
  async function reload() {
    possibleOrphans.push(...descendantsOf(pid))
    await Promise.all([page.waitForEvent("load"), workbench.runCommand("Developer: Reload Window")])
    await ready()
  }

  /** Runs `action`, and waits for an OpenCode to connect. Before that, whatever is sent to it finds nobody. */
  async function untilLinked(action) {
    const links = () => logLines("Parallax.log").filter((line) => line.includes("OpenCode connected")).length
    const before = links()
    await action()
    await waitUntil(links, (count) => count > before, { what: "OpenCode to connect" })
  }

  /** Waits for the editor's backup of unsaved typing, without which a reload loses it. */
  function backedUp(text) {
    const folder = join(dir, "profile")
    const backups = () =>
      readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && entry.parentPath.includes("Backups"))
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
    return waitUntil(backups, (all) => all.some((backup) => backup.includes(text)), { what: `a backup of ${text}` })
  }

  /** Ends the extension host without warning, and nothing that it started. The editor then starts a new one. */
  function killExtensionHost() {
    const hosts = descendantsOf(pid).filter(({ command }) => EXTENSION_HOST.test(command))
    if (hosts.length === 0) throw new Error("No extension host is running")
    possibleOrphans.push(...descendantsOf(pid))
    for (const host of hosts) process.kill(host.pid, "SIGKILL")
  }

  /**
   * Waits for the host that follows a killed one. After three deaths in five minutes the editor asks first, and if
   * its server takes over two seconds to report the death it starts none, so that a user has to reload.
   */
  async function awaitExtensionHost() {
    const restart = page.getByRole("button", { name: /^Restart.* Extension Host/ })
    const isNew = (one) => EXTENSION_HOST.test(one.command) && !possibleOrphans.some((old) => old.pid === one.pid)
    async function isBack() {
      if (await restart.isVisible()) await restart.click()
      return descendantsOf(pid).some(isNew)
    }
    await waitUntil(isBack, Boolean, { timeoutMs: 30_000, everyMs: 500 }).catch(reload)
  }

  /** Writes .cache/screenshots/NAME.png, or the absolute path given, and returns the path. */
  async function screenshot(name) {
    const path = isAbsolute(name) ? name : join(SCREENSHOTS, `${name.replace(/[^\w-]+/g, "-")}.png`)
    await page.screenshot({ path })
    return path
  }

  /** The lines of the editor's log files whose names end like this, from every extension host so far. */
  function logLines(ending) {
    const logs = join(dir, "profile", "logs")
    return readdirSync(logs, { recursive: true })
      .filter((file) => file.endsWith(ending))
      .flatMap((file) => readFileSync(join(logs, file), "utf8").split("\n"))
  }

  await ready().catch((error) => close().then(() => Promise.reject(error)))
  const actions = { close, reload, untilLinked, backedUp, killExtensionHost, awaitExtensionHost, screenshot, logLines }
  return { ...workbench, ...actions, kind: editor.kind, page, pid, dir, env: fullEnv }
}
