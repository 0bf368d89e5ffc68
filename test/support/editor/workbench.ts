// Page objects for the workbench. Wherever they take `text`, a string matches as a part and a RegExp as written.
import { readFileSync } from "node:fs"
import { escapeRegExp } from "es-toolkit"
import { poll } from "../wait"
import { againIfRefused } from "./again"
import { assertInputNamed, assertNamed } from "./names"
import { setValue, showing, textsOf, treeAtRest } from "./page-scripts"

/** It only turns a hang into a message. */
export const WAIT_MS = 90_000

const OUR_PARTS = '.part.sidebar .pane, .statusbar-item[id^="parallax"]:visible, .review-widget:visible'

const { commands, submenus, menus } = JSON.parse(readFileSync("package.json", "utf8")).contributes
const UNDER_MORE = submenus
  .flatMap(({ id }) => menus[id])
  .map(({ command }) => `Parallax: ${commands.find((one) => one.command === command).title}`)

const patternOf = (text) => (text instanceof RegExp ? text : new RegExp(escapeRegExp(text)))
const matches = (value, text) => patternOf(text).test(value)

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
    await waitFor(text)
    return showing(items, patternOf(text)).first()
  }
  return { texts, waitFor, waitForNo, locate, click: async (text) => (await locate(text)).click() }
}

function quickInputOf(page) {
  const widget = page.locator(".quick-input-widget")
  const input = widget.locator(".quick-input-box input")
  const rows = widget.locator(".quick-input-list .monaco-list-row:visible")

  /** Opens the quick input with `query`, and picks the row labelled `label`. */
  async function choose(query, label) {
    const named = page.locator(".label-name", { hasText: new RegExp(`^${escapeRegExp(label)}$`) })
    // Until the list is filtered, which highlights the match, its rows are about to move.
    const row = rows.filter({ has: named.locator(".highlight") }).first()
    // A rendered page that has just taken the focus passes no key on until it has loaded.
    async function open() {
      await page.keyboard.press("F1")
      const isOpen = async () => (await input.isVisible()) && (await input.inputValue()) === ">"
      return waitUntil(isOpen, Boolean, { everyMs: 20, timeoutMs: 3000 }).catch(() => false)
    }
    await waitUntil(open, Boolean, { what: "the palette", everyMs: 0 })
    // An open list does not take up a command that becomes available, or a new file, until the query changes.
    async function search() {
      await setValue(input, (await input.inputValue()) === query ? `${query} ` : query)
      return row.waitFor({ timeout: 2000 }).then(
        () => true,
        () => textsOf(rows),
      )
    }
    await waitUntil(search, (result) => result === true, { what: `"${label}" in the quick input` })
    await row.click({ noWaitAfter: true })
  }
  const list = listOf(rows, "the quick input")

  // These also check that what they answer has an accessible name.
  async function click(text) {
    const row = await list.locate(text)
    await assertInputNamed(input)
    await row.click()
  }
  /** Waits for the input box or the pick that has `text` as its title, prompt or placeholder, and types into it. */
  async function fill(text, value) {
    const asking = widget.locator(".quick-input-title, .quick-input-message", { hasText: text })
    await asking.or(widget.getByPlaceholder(text)).filter({ visible: true }).first().waitFor()
    await assertInputNamed(input)
    await setValue(input, value)
  }
  async function answer(text, value) {
    await fill(text, value)
    await input.press("Enter")
  }
  const confirm = () => widget.getByRole("button", { name: "OK" }).click()
  return { ...list, input, choose, click, fill, answer, confirm }
}

/** A view of the side bar or the panel, by its title. Its container must be showing: see `openContainer`. */
function viewOf(page, title) {
  const heading = page.locator(".pane-header .title", { hasText: new RegExp(`^${escapeRegExp(title)}$`, "i") })
  const pane = page.locator(".pane").filter({ has: heading })
  const { texts: rows, ...list } = listOf(pane.locator(".monaco-list-row:visible"), `the ${title} view`)

  async function locate(text) {
    const row = await list.locate(text)
    await treeAtRest(row)
    return row
  }
  // An event goes straight to the element, where the pointer would need it to stay in place and uncovered.
  const click = async (text) => (await locate(text)).dispatchEvent("click")
  async function expand(text) {
    const row = await locate(text)
    if ((await row.getAttribute("aria-expanded")) === "false")
      await row.locator(".monaco-tl-twistie").dispatchEvent("click")
  }
  /** Clicks a button that shows when the pointer is on a row. */
  const clickAction = async (text, name) =>
    (await locate(text)).getByRole("button", { name, includeHidden: true }).dispatchEvent("click")
  /** Picks from a row's context menu by keys, since a menu that has just opened ignores the mouse. */
  async function fromMenu(text, name) {
    const item = page.getByRole("menuitem", { name })
    // An open menu does not take up an action that becomes possible.
    async function openMenu() {
      await (await locate(text)).click({ button: "right" })
      return item.waitFor({ timeout: 3000 }).then(
        () => true,
        () => page.keyboard.press("Escape"),
      )
    }
    await waitUntil(openMenu, Boolean, { what: `"${name}" in the menu` })
    const isFocused = () => item.evaluate((element) => element === element.ownerDocument.activeElement)
    const step = async () => (await isFocused()) || page.keyboard.press("ArrowDown")
    await waitUntil(step, Boolean, { what: name, everyMs: 0 })
    await locate(text)
    await page.keyboard.press("Enter")
  }
  /** Unfolds the view itself. */
  async function open() {
    const header = pane.locator(".pane-header")
    if ((await header.getAttribute("aria-expanded")) === "false") await header.press("Enter")
  }
  const welcome = listOf(pane.locator(".welcome-view-content:visible > *"), `the ${title} view's welcome`)
  const actions = { clickAction: againIfRefused(page, clickAction), fromMenu: againIfRefused(page, fromMenu) }
  return { ...list, ...actions, pane, rows, click, expand, open, welcome }
}

function terminalOf(page) {
  // A reload may bring a terminal whose program has ended back as a shell, so all that show are read.
  const screens = page.locator(".xterm:visible")
  const read = async () =>
    (await screens.locator(".xterm-rows > div").allTextContents()).join("\n").replace(/\u00a0/g, " ")
  const waitFor = (text, options = {}) =>
    waitUntil(read, (shown) => matches(shown, text), { what: `${text} in the terminal`, ...options })
  async function type(text) {
    await screens.last().locator("textarea").focus()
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

  async function runCommand(title) {
    if (!UNDER_MORE.includes(title)) return quickInput.choose(`>${title}`, title)
    await runCommand("Parallax: More Commands…")
    const name = title.replace("Parallax: ", "")
    await quickInput.fill("Select a command", name)
    await quickInput.click(name)
  }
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
  const editorText = async () =>
    (await page.locator(".editor-group-container.active .view-lines").allInnerTexts())
      .join("\n")
      .replace(/\u00a0/g, " ")
  async function pageText() {
    const bodies = page.frames().map((frame) =>
      frame
        .locator(".markdown-body")
        .allInnerTexts()
        .catch(() => []),
    )
    return (await Promise.all(bodies)).flat().join("\n")
  }
  /** Saves the active editor, which must have been typed in. */
  async function save() {
    await page.locator(".tab.active.dirty").waitFor()
    await page.keyboard.press("ControlOrMeta+s")
    await page.locator(".tab.active.dirty").waitFor({ state: "detached" })
  }

  return {
    /** Runs a command by its whole title in the palette, such as "Parallax: Start OpenCode". */
    runCommand,
    /** Opens a file by its path in the workspace, with the cursor in it. */
    openFile,
    /** The visible lines of the active editor. */
    editorText,
    /** Waits for `text` among them. */
    shows: (text) => waitUntil(editorText, (shown) => matches(shown, text), { what: `${text} in the editor` }),
    /** Waits for `text` in a rendered page. */
    pageShows: (text) => waitUntil(pageText, (shown) => matches(shown, text), { what: `${text} in a page` }),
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
      clear: () =>
        page
          .locator(".notification-toast .codicon-notifications-clear")
          .evaluateAll((buttons) => buttons.forEach((button) => button.click())),
    },
    dialog: { ...listOf(dialog, "a dialog"), press: (name) => dialog.getByRole("button", { name }).first().click() },
    terminal: terminalOf(page),
    quickInput,
    tabs,
  }
}
