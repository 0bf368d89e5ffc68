// Themes for a window whose settings let them follow the system, which the page can then pretend to change.
export const THEMES_FOLLOW_THE_SYSTEM = {
  "window.autoDetectColorScheme": true,
  "window.autoDetectHighContrast": true,
  "workbench.preferredDarkColorTheme": "Default Dark Modern",
  "workbench.preferredLightColorTheme": "Default Light Modern",
}

const THEMES = {
  light: { name: "vs", colorScheme: "light", forcedColors: "none" },
  "contrast-light": { name: "hc-light", colorScheme: "light", forcedColors: "active" },
  "contrast-dark": { name: "hc-black", colorScheme: "dark", forcedColors: "active" },
  dark: { name: "vs-dark", colorScheme: "dark", forcedColors: "none" },
}

/** Calls `look` in each theme, and ends in the dark one. */
export async function inEachTheme(page, look) {
  for (const [theme, { name, ...media }] of Object.entries(THEMES)) {
    await page.emulateMedia(media)
    await page.locator(`.monaco-workbench.${name}`).waitFor()
    await look(theme)
  }
}

const COLORS_OF = `(item) => {
  const label = item.querySelector(".statusbar-item-label")
  let behind = item
  while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement
  return [getComputedStyle(label).color, getComputedStyle(behind).backgroundColor]
}`

function luminanceOf(color) {
  const [red, green, blue] = color.match(/[\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/** A status bar item's colour, and its contrast by WCAG's formula. */
export async function contrastOf(item) {
  await item.page().mouse.move(700, 5)
  const colors = await item.evaluate(new Function("item", `return (${COLORS_OF})(item)`))
  const [darker, lighter] = colors.map(luminanceOf).sort((a, b) => a - b)
  return { color: colors[0], ratio: (lighter + 0.05) / (darker + 0.05) }
}
