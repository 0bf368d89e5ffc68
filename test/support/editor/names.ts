import assert from "node:assert/strict"

const ROLES = "button|link|textbox|combobox|checkbox|spinbutton|tree|treeitem|listbox|option|meter|progressbar|img"
/** A role with no name after it, in Playwright's outline of what a screen reader is given. */
const UNNAMED = new RegExp(`^\\s*- (${ROLES})( \\[[^\\]]*\\])*(:.*)?$`)
/** What VS Code calls a quick pick or an input box that has neither a title nor a placeholder. */
const STAND_IN = /^(input|Type to narrow down results\.?)?$/

/** Fails unless `locator` shows something, and every tree, row and control in it has an accessible name. */
export async function assertNamed(locator) {
  await locator.first().waitFor()
  const outlines = await Promise.all((await locator.all()).map((part) => part.ariaSnapshot()))
  const lines = outlines.join("\n").split("\n")
  assert.match(lines.join("\n"), new RegExp(`- '?(${ROLES}) "`))
  assert.deepEqual(
    lines.filter((line) => UNNAMED.test(line)),
    [],
    lines.join("\n"),
  )
}

export async function assertInputNamed(input) {
  assert.doesNotMatch((await input.getAttribute("aria-label")) ?? "", STAND_IN)
}
