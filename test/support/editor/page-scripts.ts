// What runs inside the workbench's page. These are strings, since tsx adds helpers to a function that the page lacks.
import { randomUUID } from "node:crypto"
import { once } from "node:events"
import { setTimeout as sleep } from "node:timers/promises"
import { selectors } from "playwright-core"

/** What an element shows, with a space between a label and its description, where the page has only a margin. */
const TEXT_OF = String.raw`(element) => {
  const text = element.innerText
  const at = Math.max(text.lastIndexOf(element.querySelector(".label-description")?.innerText ?? ""), 0)
  return (text.slice(0, at) + " " + text.slice(at)).replace(/\s+/g, " ").trim()
}`

/** How long VS Code holds a tree's next redraw back, and as long again for it to cross to the page. */
const REDRAW_LAG_MS = 400

const PREPARE = `{
  // With no GPU, one spinner keeps a core busy.
  const style = document.createElement("style")
  style.textContent = "*, ::before, ::after { animation: none !important; transition: none !important }"
  document.head.append(style)

  // A notification under the pointer does not time out.
  setInterval(() => {
    for (const toast of document.querySelectorAll(".notification-toast-container"))
      toast.dispatchEvent(new MouseEvent("mouseover"))
  }, 1000)

  new MutationObserver((records) => {
    for (const { target } of records) {
      const list = target.closest(".monaco-list")
      if (list) list.redrawnAt = performance.now()
    }
  }).observe(document.querySelector(".part.sidebar"), { childList: true, subtree: true })
}`

/** Call it after each load of the workbench. */
export const prepare = (page) => page.evaluate(PREPARE)

export const textsOf = (locator) => locator.evaluateAll(new Function("all", `return all.map(${TEXT_OF})`))

/** VS Code hands a button's command no row for as long as it redraws that row's tree. */
export const treeAtRest = (row) =>
  row.evaluate(
    new Function(
      "row",
      `const list = row.closest(".monaco-list")
      return new Promise(function look(resolve) {
        const left = (list.redrawnAt ?? 0) + ${REDRAW_LAG_MS} - performance.now()
        if (left > 0) setTimeout(look, left, resolve)
        else resolve()
      })`,
    ),
  )

/** Holds the page still while `change` runs, and then clicks the row before the page has heard of that change. */
export async function clickBehind(row, change) {
  const session = await row.page().context().newCDPSession(row.page())
  await session.send("Debugger.enable")
  const paused = once(session, "Debugger.paused")
  const clicked = row.evaluate(new Function("row", "debugger; row.click()"))
  await paused
  try {
    await change()
    await sleep(3 * REDRAW_LAG_MS)
  } finally {
    await session.detach()
  }
  await clicked
}

/** Playwright's `fill` types where the focus is, and an editor that has just opened may take that at any moment. */
export const setValue = (input, value) =>
  input.evaluate(
    new Function("input", "value", `input.value = value; input.dispatchEvent(new Event("input", { bubbles: true }))`),
    value,
  )

/** A process may load this file twice, by `require` and by `import`, and a name can be registered only once. */
const SHOWS = `shows-${randomUUID()}`
let registered
/** Call it before the first page is opened. */
export const registerSelectors = () =>
  (registered ??= selectors.register(
    SHOWS,
    `{ queryAll(element, hex) {
      const [source, flags] = JSON.parse(decodeURIComponent(hex.replace(/../g, "%$&")))
      return new RegExp(source, flags).test((${TEXT_OF})(element)) ? [element] : []
    } }`,
  ))

/** Those of `items` whose text matches at the moment of an action. Lists move their rows, and use them again. */
export const showing = (items, { source, flags }) =>
  items.locator(`${SHOWS}=${Buffer.from(JSON.stringify([source, flags])).toString("hex")}`)
