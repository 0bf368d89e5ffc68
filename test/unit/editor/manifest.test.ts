import assert from "node:assert/strict"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { createRequire } from "node:module"
import { build } from "esbuild"
import { argumentOf } from "../../../src/editor/manifest"

const { contributes, icon } = JSON.parse(readFileSync("package.json", "utf8"))
const declared = contributes.commands.map(({ command }) => command)

/** The table's handlers import `vscode`, which exists only in an editor. None of them runs here. */
async function commandTable() {
  const entryPoints = ["src/editor/command-table.ts"]
  const options = { bundle: true, platform: "node", mainFields: ["module", "main"], write: false }
  const { outputFiles } = await build({ ...options, entryPoints, external: ["vscode"] })
  const require = createRequire(import.meta.url)
  const module = {}
  new Function("module", "require", outputFiles[0].text)(module, (name) => (name === "vscode" ? {} : require(name)))
  return module.exports.COMMANDS
}

describe("the extension's manifest", () => {
  it("declares exactly the commands of the table", async () => {
    assert.deepEqual(declared.toSorted(), Object.keys(await commandTable()).sort())
  })

  it("uses only declared commands in menus, keys and welcome views", () => {
    const used = [...JSON.stringify(contributes).matchAll(/command(?:":"|:)(parallax\.[\w.]+)/g)].map(([, id]) => id)
    const views = contributes.views.parallax.map(({ id }) => `${id}.focus`)
    assert.ok(used.length > declared.length)
    assert.deepEqual(
      used.filter((id) => !declared.includes(id) && !views.includes(id)),
      [],
    )
  })

  it("keeps the palette to about 25 commands in a folder with a finished change", () => {
    const usual = [undefined, "editorIsOpen", "parallax.hasChange", "parallax.hasReceipts"]
    const whenOf = (id) => contributes.menus.commandPalette.find(({ command }) => command === id)?.when
    assert.ok(declared.filter((id) => usual.includes(whenOf(id))).length <= 27)
  })

  it("tells a button that has lost its row from the palette and from a view's title", () => {
    const isLost = (id, args) => argumentOf(contributes, `parallax.${id}`, args).isLost
    for (const id of ["undoHunk", "horizon.resume", "acceptFinding"]) {
      const calls = [[undefined], [null, undefined], [], [{ target: {} }]]
      assert.deepEqual(
        calls.map((args) => isLost(id, args)),
        [true, true, false, false],
      )
    }
    for (const id of ["verify", "exportTrace"]) assert.equal(isLost(id, [undefined]), false)
  })

  it("takes no target from a row that only had the focus when a view's title was clicked", () => {
    const isTaken = (id, context) => !!argumentOf(contributes, `parallax.${id}`, [{ row: { context } }]).argument
    assert.deepEqual(
      [isTaken("verify", "change"), isTaken("keepAll", "file"), isTaken("openConfig", undefined)],
      [false, false, false],
    )
    assert.deepEqual([isTaken("verify", "folder"), isTaken("exportTrace", "change.overridable")], [true, true])
  })

  it("has an entry that loads no library", async () => {
    const options = { bundle: true, platform: "node", external: ["vscode"], write: false, metafile: true }
    const { metafile } = await build({ ...options, entryPoints: ["src/extension.ts"] })
    const used = Object.entries(Object.values(metafile.outputs)[0].inputs).filter(([, file]) => file.bytesInOutput > 0)
    assert.deepEqual(
      used.filter(([path]) => /node_modules\/(?!es-toolkit)/.test(path)),
      [],
    )
  })

  it("names files that exist", () => {
    const paths = [icon, contributes.viewsContainers.activitybar[0].icon, contributes.jsonValidation[0].url]
    paths.push(...contributes.walkthroughs[0].steps.flatMap(({ media }) => media.svg ?? Object.values(media.image)))
    for (const path of paths) assert.ok(existsSync(path), path)
  })

  it("has every palette command in the manual", () => {
    const manual = readdirSync("docs")
      .filter((file) => file.endsWith(".md"))
      .map((page) => readFileSync(`docs/${page}`, "utf8"))
      .join()
    const hidden = contributes.menus.commandPalette.filter(({ when }) => when === "false").map(({ command }) => command)
    for (const { command, title } of contributes.commands)
      assert.ok(hidden.includes(command) || manual.includes(title.replace("…", "")), title)
  })
})
