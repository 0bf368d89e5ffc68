import assert from "node:assert/strict"
import { adder, FIXED, quickConfig } from "../support/adder"
import { preflight, tool, useOpencode, verify, write } from "../support/sessions"

const memory = (action, text = undefined, kind = undefined) => tool("parallax_memory", { action, text, kind })

describe("memory and the code map in OpenCode", function () {
  this.timeout(240_000)
  const opencode = useOpencode()

  it("shares entries between the user, the agent and a later preflight", async () => {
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

  it("maps the code when that pack is on, and tells the preflight what depends on a file", async () => {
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

  it("takes the tool and the note away when the pack is off, and leaves the command", async () => {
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
