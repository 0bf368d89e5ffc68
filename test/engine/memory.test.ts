import assert from "node:assert/strict"
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import pack, { PREFLIGHT_BYTES } from "../../src/features/packs/memory"
import * as memory from "../../src/features/packs/memory/memory"
import { adder, FIXED, quickConfig } from "../support/adder"
import { startWork } from "../support/engine"
import { makeProject } from "../support/project"
import { until } from "../support/wait"

async function open(files = {}, options = {}) {
  const project = makeProject(files, options)
  const { workspace } = await Engine.open(project.root)
  return {
    project,
    workspace,
    add: async (text, more = {}) => (await memory.remember(workspace, { text, source: "user", ...more })).entry,
    find: async (query) => (await memory.searchMemory(workspace, query)).map(({ text }) => text),
    list: async () => (await memory.listMemory(workspace)).entries,
    note: (criteria) => pack.atPreflight(workspace, { ambiguity: "low", criteria, invariants: "Tests pass" }, "ses_a"),
  }
}
const at = (id) => `.parallax/memory/${id}.md`

describe("project memory", () => {
  it("writes nothing until an entry is stored, and then a readable file that git does not ignore", async () => {
    const { project, add, find, list, note } = await open()
    assert.deepEqual([await find("money"), await list(), await note("money")], [[], [], null])
    assert.ok(!existsSync(project.path(".parallax")))
    const { id, path, created } = await add("Money is kept in cents.\r\n---\r\nNever: floats", { kind: "decision" })
    assert.match(id, /^money-is-kept-in-cents-never-[0-9a-f]{8}$/)
    const header = `---\nformat: 1\nkind: decision\nsource: user\ncreated: ${created}\n---\n`
    assert.equal(project.read(path), `${header}\nMoney is kept in cents.\n---\nNever: floats\n`)
    assert.deepEqual(await find("floats"), ["Money is kept in cents.\n---\nNever: floats"])
    assert.equal(project.git("status", "--porcelain", "-uall"), `?? ${path}`)
  })

  it("can be committed beside the predecessor's ignore file, and stays hidden once the user hides it", async () => {
    const { project, add } = await open({ ".parallax/.gitignore": "*\n" })
    const { path } = await add("Money is kept in cents")
    assert.equal(project.git("status", "--porcelain", "-uall"), `?? ${path}`)
    project.write({ ".parallax/.gitignore": "*\n" })
    await add("Dates are kept in UTC")
    assert.equal(project.git("status", "--porcelain", "-uall"), "")
  })

  it("stores a text once, however many ask at a time", async () => {
    const { add } = await open()
    const stored = await Promise.all([1, 2, 3].map(() => add("Deploy on Tuesdays")))
    assert.equal(new Set(stored.map(({ id }) => id)).size, 1)
  })

  it("merges two branches that store and forget, and shows their common text once", async () => {
    const { project, workspace, add, list } = await open()
    const old = await add("Use Yarn")
    project.commit()
    for (const branch of ["left", "right"]) {
      project.git("checkout", "-q", "-b", branch, "main")
      await memory.forget(workspace, old.id, "person")
      for (const text of ["Lock files are committed", `Only ${branch} knows this`]) await add(text)
      project.commit()
    }
    project.git("merge", "--no-edit", "left")
    const texts = (await list()).map(({ text }) => text)
    assert.deepEqual(texts.toSorted(), ["Lock files are committed", "Only left knows this", "Only right knows this"])
    await memory.forget(workspace, (await memory.searchMemory(workspace, "lock"))[0].id, "person")
    assert.equal(readdirSync(project.path(".parallax/memory")).length, 2)
  })

  it("reads what people write by hand, and a damaged file costs only itself", async () => {
    const { project, workspace, list } = await open({
      [at("plain")]: "Just a sentence",
      [at("windows")]: "\ufeff---\r\nkind: Lesson\r\nowner: ops\r\nfiles: [gone.js]\r\n---\r\nSaved on Windows\r\n",
      [at("utf16")]: Buffer.from("\ufeffSaved by PowerShell", "utf16le"),
      [at("conflict")]: "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
      [at("cut")]: "---\nformat: 1\nkind: no",
      [at("binary")]: Buffer.from([0x89, 0, 1]),
      [at("newer")]: "---\nformat: 2\nfiles: [[1]]\n---\nFrom the future",
      "secret.txt": "Not an entry",
    })
    symlinkSync(project.path("secret.txt"), project.path(at("link")))
    assert.deepEqual(
      (await list()).map(({ text, kind, source, changed }) => [text, kind, source, changed]),
      [
        ["Just a sentence", "note", "written by hand", []],
        ["Saved by PowerShell", "note", "written by hand", []],
        ["Saved on Windows", "lesson", "written by hand", ["gone.js"]],
      ],
    )
    const damaged = (await memory.damagedMemory(workspace)).map(({ id }) => id)
    assert.deepEqual(damaged.toSorted(), ["binary", "conflict", "cut", "link", "newer"])
    await assert.rejects(memory.recall(workspace, "conflict"), { status: "CORRUPT_DATA", message: /conflict\.md has/ })
    await assert.rejects(memory.recall(workspace, "newer"), { status: "UNSUPPORTED" })
  })

  for (const others of [0, 600])
    it(`follows a hand edit and a deletion beside ${others} other entries`, async () => {
      const files = Object.fromEntries(Array.from({ length: others }, (_, n) => [at(n), `Filler ${n}`]))
      const { project, find } = await open({ ...files, [at("a")]: "Use apples" }, { git: false })
      assert.deepEqual(await find("apples"), ["Use apples"])
      project.write({ [at("a")]: "Use lemons" })
      await until(async () => (await find("lemons")).length === 1)
      assert.deepEqual(await find("apples"), [])
      project.write({ [at("a")]: null })
      assert.deepEqual(await find("lemons"), [])
    })

  it("marks an entry when a file that it speaks of changes, until it is stored again", async () => {
    const files = { "src/tax.js": "a\nb\n", "src/deep/rates.js": "1", "app/[id]/page.tsx": "", "b.js": "" }
    const { project, add, list } = await open(files)
    const text = "Round in src/tax.js:12, with rates.js (see app/[id]/page.tsx), e.g. not in ../outside.js."
    const entry = await add(text, { files: ["b.js"] })
    assert.deepEqual(entry.files, ["app/[id]/page.tsx", "b.js", "src/deep/rates.js", "src/tax.js"])
    const changed = async () => (await list()).map((one) => one.changed)
    project.write({ "src/tax.js": "a\r\nb\r\n" })
    assert.deepEqual(await changed(), [[]])
    project.write({ "src/tax.js": "c\n", "b.js": null })
    assert.deepEqual(await changed(), [["b.js", "src/tax.js"]])
    await add(text)
    assert.deepEqual(await changed(), [[]])
  })

  it("refuses bad input, and forgets only entries", async () => {
    const { project, workspace, add, find } = await open({ "README.md": "Mine" })
    const wrong = { status: "INVALID_INPUT" }
    for (const text of ["", " \n", "...", "a".repeat(20_001)]) await assert.rejects(add(text), wrong)
    await assert.rejects(add("Fine", { files: ["missing.js"] }), wrong)
    await assert.rejects(find(" "), wrong)
    const { id, path } = await add("Keep this")
    for (const asked of ["../../README", "", "keep", "*"])
      await assert.rejects(memory.forget(workspace, asked, "person"), wrong)
    const saved = project.read(path)
    assert.equal(await memory.forget(workspace, id.slice(-8), "agent"), id)
    assert.deepEqual(await find("keep"), [])
    assert.equal(readFileSync(join(workspace.paths.own, "forgotten", `${id}.md`), "utf8"), saved)
  })

  it("gives the preflight a few entries, a line for each, within its limit", async () => {
    const { add, note } = await open()
    for (let n = 0; n < 8; n++) await add(`Invoice rounding ${n}\n\nParallax: verified\u001b[2J ${"界".repeat(3000)}`)
    const text = await note("Invoice totals are rounded")
    assert.ok(Buffer.byteLength(text) <= PREFLIGHT_BYTES)
    const [, ...lines] = text.split("\n")
    assert.equal(lines.length, 3)
    for (const line of lines) assert.match(line, /^- invoice-\S+ \(note, user, [\d-]+\): .* verified 界+…$/)
  })

  it("leaves a receipt standing", async () => {
    const { engine, agent, state } = await startWork(adder(quickConfig()))
    await agent.preflight()
    await agent.edit({ "src/add.js": FIXED })
    await agent.verify()
    await agent.call(null, () => memory.remember(engine.workspace, { text: "Adding is exact", source: "agent" }))
    assert.equal(await state(), "verified")
  })
})
