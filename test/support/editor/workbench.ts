// Page objects for the workbench. Wherever they take `text`, a string matches as a part and a RegExp as written.
import { poll } from "../wait"
import { assertInputNamed, assertNamed } from "./names"

export const WAIT_MS = 45_000

const OUR_PARTS = '.part.sidebar .pane, .statusbar-item[id^="parallax"]:visible, .review-widget:visible'

const tidy = (text) => text.replace(/\s+/g, " ").trim()
const matches = (value, text) => (text instanceof RegExp ? text.test(value) : value.includes(text))
const escapeRegExp = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")

/** What each element shows, with a space between a label and its description, where the page has only a margin. */
async function textsOf(locator) {
  const shown = await locator.evaluateAll((elements) =>
    elements.map((element) => [element.innerText, element.querySelector(".label-description")?.innerText ?? ""]),
  )
  return shown.map(([text, description]) => {
    const at = Math.max(text.lastIndexOf(description), 0)
    return tidy(`${text.slice(0, at)} ${text.slice(at)}`)
  })
}

export const waitUntil = (read, accept = Boolean, options = {}) =>
  poll(read, accept, { timeoutMs: WAIT_MS, everyMs: 150, ...options })

/** `texts()` lists what `items` show; `waitFor(text)` returns the first match; `waitForNo(text)` waits until none is left. */
function listOf(items, name) {
  const texts = async () => (await textsOf(items)).filter(Boolean)
  const find = (all, text) => all.find((value) => matches(value, text))
  const waitFor = async (text, options = {}) =>
    find(await waitUntil(texts, (all) => find(all, text), { what: `${text} in ${name}`, ...options }), text)
  const waitForNo = (text, options = {}) =>
    waitUntil(texts, (all) => !find(all, text), { what: `${text} to leave ${name}`, ...options })
  async function locate(text) {
    const shown = await waitFor(text)
    const index = (await textsOf(items)).indexOf(shown)
    return index < 0 ? locate(text) : items.nth(index)
  }
  return { texts, waitFor, waitForNo, locate, click: async (text) => (await locate(text)).click() }
}

function quickInputOf(page) {
  const widget = page.locator(".quick-input-widget")
  const input = widget.locator(".quick-input-box input")
  const rows = widget.locator(".quick-input-list .monaco-list-row:visible")

  /** Opens the quick input with `query`, and picks the row labelled `label`. */
  async function choose(query, label) {
    const row = rows.filter({ has: page.locator(".label-name", { hasText: new RegExp(`^${escapeRegExp(label)}$`) }) })
    // A key can be lost while the workbench starts, and the list does not take up a command that is registered later.
    async function search() {
      try {
        if (!(await input.isVisible())) await page.keyboard.press("F1")
        await input.fill("?", { timeout: 3000 })
        await input.fill(query, { timeout: 3000 })
        await row.first().waitFor({ timeout: 3000 })
        await row.first().click({ timeout: 10_000, noWaitAfter: true })
        return true
      } catch (error) {
        if (error.name !== "TimeoutError") throw error
        return textsOf(rows)
      }
    }
    await waitUntil(search, (result) => result === true, { what: `"${label}" in the quick input` })
  }
  const list = listOf(rows, "the quick input")

  // Both also check that what they answer has an accessible name.
  async function click(text) {
    const row = await list.locate(text)
    await assertInputNamed(input)
    await row.click()
  }
  /** Types into the input box that shows `prompt`, and presses Enter. */
  async function answer(prompt, text) {
    await widget.locator(".quick-input-message", { hasText: prompt }).waitFor()
    await assertInputNamed(input)
    await input.fill(text)
    await page.keyboard.press("Enter")
  }
  return { ...list, input, choose, click, answer }
}

/** A view of the side bar or the panel, by its title. Its container must be showing: see `openContainer`. */
function viewOf(page, title) {
  const heading = page.locator(".pane-header .title", { hasText: new RegExp(`^${escapeRegExp(title)}$`, "i") })
  const pane = page.locator(".pane").filter({ has: heading })
  const { texts: rows, ...list } = listOf(pane.locator(".monaco-list-row:visible"), `the ${title} view`)

  async function expand(text) {
    const row = await list.locate(text)
    if ((await row.getAttribute("aria-expanded")) === "false") await row.locator(".monaco-tl-twistie").click()
  }
  /** Clicks a button that shows when the pointer is on a row. */
  async function clickAction(text, name) {
    const row = await list.locate(text)
    await row.hover()
    await row.getByRole("button", { name }).click()
  }
  const welcome = listOf(pane.locator(".welcome-view-content:visible > *"), `the ${title} view's welcome`)
  return { ...list, pane, rows, expand, clickAction, welcome }
}

function terminalOf(page) {
  const screen = page.locator(".xterm:visible").last()
  const read = async () =>
    (await screen.locator(".xterm-rows > div").allTextContents()).join("\n").replace(/\u00a0/g, " ")
  const waitFor = (text, options = {}) =>
    waitUntil(read, (shown) => matches(shown, text), { what: `${text} in the terminal`, ...options })
  async function type(text) {
    await screen.locator("textarea").focus()
    await page.keyboard.type(text)
  }
  /** Types a line, waits for its echo, and presses Enter. */
  async function submit(text) {
    await type(text)
    await waitFor(text.slice(0, 30))
    await page.keyboard.press("Enter")
  }
  return { read, waitFor, type, submit }
}

export function workbenchOf(page) {
  const quickInput = quickInputOf(page)
  const tabs = listOf(page.locator(".tabs-container .tab"), "the tabs")
  const toasts = listOf(page.locator(".notification-list-item:visible"), "the notifications")
  const dialog = page.locator(".monaco-dialog-box")

  async function openFile(path) {
    const name = path.split("/").at(-1)
    await quickInput.choose(path, name)
    await page
      .locator(`.editor-group-container.active .monaco-editor.focused[data-uri$="/${encodeURI(name)}"]`)
      .waitFor()
  }
  async function openContainer(name) {
    const tab = page
      .locator(".activitybar .action-item")
      .filter({ has: page.getByLabel(name) })
      .first()
    if ((await tab.getAttribute("aria-selected")) !== "true") await tab.click()
  }
  /** Collapses the side bar's other views, so that all rows of this one are drawn. */
  async function showOnly(title) {
    const others = page.locator('.sidebar .pane-header[aria-expanded="true"]', { hasNotText: title })
    while ((await others.count()) > 0) await others.first().press("Enter")
  }
  async function save() {
    await page.keyboard.press("ControlOrMeta+s")
    await page.locator(".tab.active.dirty").waitFor({ state: "detached" })
  }

  return {
    /** Runs a command by its whole title in the palette, such as "Parallax: Start OpenCode". */
    runCommand: (title) => quickInput.choose(`>${title}`, title),
    /** Opens a file by its path in the workspace, with the cursor in it. */
    openFile,
    /** The visible lines of the active editor. */
    editorText: async () =>
      (await page.locator(".editor-group-container.active .view-lines").allInnerTexts())
        .join("\n")
        .replace(/\u00a0/g, " "),
    save,
    /** Shows a container of the activity bar. */
    openContainer,
    showOnly,
    /** Checks the accessible names in the side bar, of our status bar items and in the comment threads in sight. */
    assertNamed: () => assertNamed(page.locator(OUR_PARTS)),
    view: (title) => viewOf(page, title),
    statusBar: listOf(page.locator(".statusbar-item:visible"), "the status bar"),
    notifications: {
      ...toasts,
      press: async (text, name) => (await toasts.locate(text)).getByRole("button", { name }).click(),
    },
    dialog: { ...listOf(dialog, "a dialog"), press: (name) => dialog.getByRole("button", { name }).first().click() },
    terminal: terminalOf(page),
    quickInput,
    tabs,
  }
}
