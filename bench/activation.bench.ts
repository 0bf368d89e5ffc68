// The packaged extension beside the built-in Git extension, in one real window. Each time is a median over reloads.
//
// - "Activation" is what Developer: Show Running Extensions reports: loading the entry, plus the call of `activate`.
// - "Until activated" adds the wait for the promise that `activate` returns. Where Parallax is used, that holds the
//   loading of dist/editor.js.
// - "Until shown" runs from the extension host's log line that begins each activation to the moment at which the page
//   has the right status bar item: our state, and Git's branch. Git starts earlier, while the window is busier.
// - Idle work is V8's count of calls into our code. No timer, process or file access of ours can do without one.
import assert from "node:assert/strict"
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { createVSIX } from "@vscode/vsce"
import { execa } from "execa"
import { adder, FIXED, quickConfig } from "../test/support/adder"
import { parallax } from "../test/support/cli"
import { openEditor } from "../test/support/editor"
import { packagedVsix } from "../test/support/editor/profile"
import { makeProject, tempDir } from "../test/support/project"
import { until } from "../test/support/wait"
import { median, ratioRow } from "./timing"

const RELOADS = 5
/** The editor's own extensions open documents for some seconds after a start. */
const SETTLE_MS = 10_000
/** Longer than any timer of ours. */
const IDLE_MS = 35_000
const { publisher, name } = JSON.parse(readFileSync("package.json", "utf8"))
const IDS = { ours: `${publisher}.${name}`, git: "vscode.git" }

async function packageProbe() {
  const packagePath = join(tempDir(), "probe.vsix")
  const cwd = fileURLToPath(new URL("activation/probe", import.meta.url))
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true })
  return packagePath
}

/** Runs in the page, and notes when each text of the status bar was first there. */
const WATCH_STATUS_BAR = `
  window.firstShown = {}
  new MutationObserver(() => {
    for (const { textContent } of document.getElementsByClassName("statusbar-item"))
      window.firstShown[textContent.trim()] ??= Date.now()
  }).observe(document, { subtree: true, childList: true, characterData: true })`

/** When the newest extension host began to activate the extension. */
function activationStart(editor, id) {
  const lines = editor.logLines("exthost.log").filter((line) => line.includes(`_doActivateExtension ${id},`))
  return Math.max(...lines.map((line) => Date.parse(line.slice(0, 23))))
}

/** The editor draws only the lines in sight, so its report is read through the clipboard. */
async function startupReport(editor) {
  await editor.runCommand("Developer: Startup Performance")
  await editor.tabs.waitFor("Startup Performance")
  const report = await until(async () => {
    await editor.page.keyboard.press("ControlOrMeta+a")
    await editor.page.keyboard.press("ControlOrMeta+c")
    const text = await editor.page.evaluate("navigator.clipboard.readText()")
    return text.includes(IDS.ours) && text
  }, "the startup report")
  await editor.page.evaluate("navigator.clipboard.writeText('')")
  await editor.runCommand("View: Close All Editors")
  return report.split("\n").map((line) => line.split("|").map((cell) => cell.trim()))
}

async function reloadUntilShown(editor, state) {
  await editor.reload()
  const shownAt = (text) => until(() => editor.page.evaluate(`window.firstShown[${JSON.stringify(text)}]`), text)
  return { ours: await shownAt(state), git: await shownAt(await editor.statusBar.waitFor(/^main/)) }
}

async function timeOneStart(editor, state) {
  const shown = await reloadUntilShown(editor, state)
  const report = await startupReport(editor)
  const timesOf = (who) => {
    const [load, call, finish] = report
      .find((cells) => cells[1] === IDS[who])
      .slice(3, 6)
      .map(Number)
    return {
      Activation: load + call,
      "Until activated": load + call + finish,
      "Until shown": shown[who] - activationStart(editor, IDS[who]),
    }
  }
  return { ours: timesOf("ours"), git: timesOf("git") }
}

async function idleCalls(editor, project) {
  const [ask, calls] = ["ask", "calls"].map((file) => join(editor.env.PARALLAX_PROBE, file))
  async function callsSinceLast() {
    rmSync(calls, { force: true })
    writeFileSync(ask, "")
    await until(() => existsSync(calls), "the probe's answer")
    return Number(readFileSync(calls, "utf8"))
  }
  await sleep(SETTLE_MS)
  await callsSinceLast()
  await sleep(IDLE_MS)
  const idle = await callsSinceLast()
  // A probe that sees nothing would also count none.
  project.write({ ".parallax/config.json": "{" })
  await editor.statusBar.waitFor("Config error")
  assert.ok((await callsSinceLast()) > 0, "The probe does not see the extension's calls")
  return idle
}

async function measure(where, project, state, options) {
  const editor = await openEditor({ folders: [project.root], ...options })
  try {
    await editor.statusBar.waitFor(state, { timeoutMs: 180_000 })
    await editor.page.addInitScript(WATCH_STATUS_BAR)
    const starts = []
    for (let n = 0; n < RELOADS; n++) starts.push(await timeOneStart(editor, state))
    const rows = Object.keys(starts[0].ours).map((figure) => {
      const [ours, git] = ["ours", "git"].map((who) => median(starts.map((start) => start[who][figure])))
      return ratioRow(`${figure}, ${where} / Git's`, ours, git, 1)
    })
    // The startup report goes on changing after its tab has closed, and a window with a changing document is not idle.
    await reloadUntilShown(editor, state)
    const calls = await idleCalls(editor, project)
    const measure = `Calls into our code in ${IDLE_MS / 1000} idle seconds, ${where}`
    return [...rows, { measure, value: calls, target: "none", met: calls === 0 }]
  } finally {
    await editor.close()
  }
}

export default async () => {
  await execa(process.execPath, ["scripts/package.mjs"])
  const env = { PARALLAX_HOME: tempDir(), PARALLAX_PROBE: tempDir() }
  const options = { env, lean: false, vsix: [packagedVsix(), await packageProbe()] }
  const used = makeProject(adder(quickConfig()))
  used.write({ "src/add.js": FIXED })
  assert.equal((await parallax(used.root, ["verify", "--json"], env)).json.state, "verified")
  return [
    ...(await measure("unused folder", makeProject(adder()), "Parallax: Idle", options)),
    ...(await measure("used folder", used, "Parallax: Verified", options)),
  ]
}
