import assert from "node:assert/strict"
import { createHash } from "node:crypto"
import { chmodSync, statSync } from "node:fs"
import { adder, FIXED, quickConfig } from "../support/adder"
import { CLI } from "../support/cli"
import { bash, preflight, tool, useOpencode, verify, write } from "../support/sessions"
import { until } from "../support/wait"

const read = (filePath) => tool("read", { filePath })
const firstRef = ({ results }) => /1#\w{6}(?=\|)/.exec(results[0])[0]
const replace = (file, ref, line) => tool("hashline_edit", { file, edits: [{ op: "replace", ref, lines: [line] }] })
const memory = (action, text = undefined, kind = undefined) => tool("parallax_memory", { action, text, kind })
const script = (name) => tool("parallax_script", { name })

describe("tool packs in OpenCode", function () {
  this.timeout(180_000)
  const opencode = useOpencode({
    userConfig: { permission: { edit: { "locked.txt": "deny", "asked.txt": "ask" }, read: { "secret.txt": "deny" } } },
  })

  it("add nothing while they are off, and nothing to other agents", async () => {
    const files = { "a.txt": "one\n" }
    for (const [packs, agent] of [
      [[], "parallax"],
      [["hashline", "scripts"], "build"],
    ]) {
      const session = await opencode.open({ ...files, ...quickConfig({ packs }) }, { agent })
      assert.match((await session.turn([[read("a.txt")]]))[0], /\n1: one\n/)
      assert.deepEqual(
        session.requests()[0].tools.filter((name) => /hashline|script|memory/.test(name)),
        [],
      )
    }
  })

  it("hashline_edit goes through the gate, the edit permission and review", async () => {
    const files = { "src/add.js": "exports.add = (a, b) => a - b\r\n", "locked.txt": "one\n", "asked.txt": "one\n" }
    const session = await opencode.open(adder({ ...files, ...quickConfig({ packs: { hashline: true } }) }))
    const { project, api } = session
    chmodSync(project.path("src/add.js"), 0o750)
    const fix = (request) => [replace("src/add.js", firstRef(request), FIXED.trim())]
    const [, early, , edited, stale, checked] = await session.turn([
      [read("src/add.js")],
      fix,
      [preflight()],
      fix,
      fix,
      [verify],
    ])
    assert.match(early, /no preflight/)
    assert.match(edited, /^\[OK\] Edited src\/add\.js/)
    assert.match(stale, /^\[CONFLICT\][^]*>>> 1#\w{6}\|exports\.add = \(a, b\) => a \+ b/)
    assert.match(checked, /verified/i)
    assert.equal(project.read("src/add.js"), FIXED.replace("\n", "\r\n"))
    assert.equal(statSync(project.path("src/add.js")).mode & 0o777, 0o750)
    assert.deepEqual(
      (await session.cli("diff", "--json")).json.files.map(({ path }) => path),
      ["src/add.js"],
    )

    const both = (request) => [
      replace("locked.txt", firstRef(request), "two"),
      replace("asked.txt", firstRef(request), "two"),
    ]
    const turn = session.turn([[read("asked.txt"), preflight()], both, [replace("../x", "1#000000", "x")]])
    const asked = await until(async () => (await api("GET", "/permission"))[0])
    assert.match(asked.metadata.diff, /-one\n\+two/)
    project.write({ "asked.txt": "one\nmine\n" })
    await api("POST", `/permission/${asked.id}/reply`, { reply: "once" })
    await turn
    const [denied, overtaken, outside] = session
      .requests()
      .findLast(({ step }) => step === 3)
      .results.slice(2)
    assert.match(denied, /rule which prevents/)
    assert.match(overtaken, /^\[CONFLICT\] asked\.txt changed while this waited/)
    assert.match(outside, /^\[INVALID_INPUT\]/)
    assert.deepEqual([project.read("locked.txt"), project.read("asked.txt")], ["one\n", "one\nmine\n"])
  })

  it("hashline_edit shows no line of a file that may not be read", async () => {
    const session = await opencode.open({ "secret.txt": "hunter2\n", ...quickConfig({ packs: ["hashline"] }) })
    const [, refused] = await session.turn([[preflight(), replace("secret.txt", "1#000000", "x")]])
    assert.match(refused, /rule which prevents/)
    assert.doesNotMatch(refused, /hunter2/)
  })

  it("a script runs once a person approved it, never on an agent's approval, and its writes are the agent's", async () => {
    const [folder, text] = [".pantheon/code-mode", "echo made > made.txt; echo ran\n"]
    const session = await opencode.open({
      [`${folder}/make.sh`]: text,
      ...quickConfig({ packs: ["scripts"], autoVerify: "off" }),
    })
    const own = JSON.stringify({ version: 1, scripts: { "make.sh": createHash("sha256").update(text).digest("hex") } })
    const approve = bash(`node ${JSON.stringify(CLI)} scripts approve make.sh --yes`)
    const results = await session.turn([
      [preflight(), script("make.sh"), approve, write(`${folder}/manifest.json`, own), script("make.sh")],
    ])
    assert.match(results[1], /^\[INVALID_STATE\]/)
    assert.match(results[2], /Only a person/)
    assert.match(results[4], /^\[ESCALATE\] An agent listed make\.sh/)

    assert.equal((await session.cli("scripts", "run", "make.sh", "--json")).json.status, "ESCALATE")
    assert.equal((await session.cli("scripts", "approve", "--json")).json.status, "INVALID_INPUT")
    assert.equal((await session.cli("scripts", "approve", "make.sh", "--yes")).code, 0)
    assert.deepEqual(await session.turn([[script("make.sh")]]), ["[OK] make.sh exited with 0.\nran"])
    assert.ok((await session.trace()).files.includes("made.txt"))
  })

  it("an empty or failed task result is an error, for any agent", async () => {
    const session = await opencode.open({}, { agent: "build" })
    const replies = { blank: { text: " \n" }, broken: { status: 401 }, fine: { text: "Found it" } }
    const tasks = Object.keys(replies).map((prompt) =>
      tool("task", { description: prompt, prompt, subagent_type: "explore" }),
    )
    const [blank, broken, fine] = await session.turn(
      ({ prompt, step }) => replies[prompt] ?? (step === 0 ? { toolCalls: tasks } : { text: "Done." }),
    )
    assert.match(blank, /^\[UNAVAILABLE\] The subagent returned nothing.* task_id ses_/)
    assert.match(broken, /failed/)
    assert.match(fine, /Found it/)
  })

  it("memory shares entries between the user, the agent and a later preflight", async () => {
    const session = await opencode.open(adder(quickConfig()))
    const { id } = (await session.cli("memory", "add", "src/add.js must stay free of BigInt", "--json")).json
    await session.cli("memory", "add", "Releases go out on Tuesdays")

    const [opened, , , stored, found] = await session.turn([
      [preflight({ criteria: "add in src/add.js gives 5" }), write("src/add.js", FIXED), verify],
      [memory("store", "Subtraction crept in through a careless rebase", "lesson"), memory("search", "rebasing")],
    ])
    assert.match(opened, /^Preflight recorded\.\nFrom project memory .*\n- \S+ \(note, user, [\d-]+\): .* BigInt$/)
    assert.match(stored, /^\[OK\] Stored as subtraction-crept-/)
    assert.match(found, new RegExp(`\\(lesson, agent in ${session.id}, .*careless rebase$`))
    assert.equal((await session.trace()).state, "verified")

    const results = await session.turn([
      [memory("recall", id), memory("forget", id), memory("list"), memory("recall", id), memory("store")],
    ])
    const [recalled, forgot, listed, missing, blank] = results.slice(-5)
    assert.match(recalled, /may be outdated, src\/add\.js changed since\)\n {2}src\/add\.js must stay/)
    assert.equal(forgot, `[OK] Forgot ${id}.`)
    assert.match(listed, /^\[OK\] All 2 .*\n- subtraction.*\n- releases.*$/)
    assert.match(missing, /\[INVALID_INPUT\] No entry has the id/)
    assert.match(blank, /\[INVALID_INPUT\] Give the entry as text/)
  })

  it("the code map follows edits, and tells the preflight what depends on a file", async () => {
    const python = { "shop/__init__.py": "", "shop/base.py": "class Base: pass" }
    const files = { ...python, "shop/cart.py": "from .base import Base\nclass Cart(Base): pass" }
    const session = await opencode.open(adder({ ...quickConfig({ packs: { codemap: true } }), ...files }))
    const code = (action, text = undefined) => tool("parallax_code", { action, text })
    const [opened, heirs, , fresh, gone, indexed] = await session.turn([
      [preflight(), code("neighbours", "Base")],
      [write("shop/cart.py", "def checkout(): pass"), code("query", "checkout"), code("neighbours", "Cart")],
      [code("index"), write("src/add.js", FIXED), verify],
    ])
    assert.equal(opened, "Preflight recorded.\nFrom the code map:\n- src/add.js: tested by test/add.test.js.")
    assert.match(heirs, /inherited by:\n {2}shop\/cart\.py#Cart \(class, line 2\)/)
    assert.equal(fresh, "[OK] Best first:\nshop/cart.py#checkout (function, line 1): def checkout()")
    assert.match(gone, /\[INVALID_INPUT\] The code map has no Cart/)
    assert.match(indexed, /^\[OK\] 5 files and \d symbols are mapped\. Parsed 0 files/)
  })

  it("memory that is off takes its tool and note away, and leaves the command", async () => {
    const session = await opencode.open(adder(quickConfig({ packs: { memory: false } })))
    await session.cli("memory", "add", "add keeps its signature")
    assert.deepEqual(await session.turn([[preflight()]]), ["Preflight recorded."])
    assert.ok(!session.requests().some(({ tools }) => tools.some((name) => /memory|code/.test(name))))
    const { json } = await session.cli("memory", "search", "signatures", "--json")
    assert.deepEqual(
      json.map(({ text }) => text),
      ["add keeps its signature"],
    )
  })
})
