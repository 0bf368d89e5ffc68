import assert from "node:assert/strict"
import { existsSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import pack from "../../src/features/packs/codemap"
import { CodeMap } from "../../src/features/packs/codemap/code-map"
import { PREFLIGHT_BYTES } from "../../src/features/packs/codemap/dependents"
import { startWork } from "../support/engine"
import { makeProject } from "../support/project"

async function open(files, options = {}) {
  const project = makeProject(files, options)
  const anew = async () => CodeMap.of((await Engine.open(project.root)).workspace)
  const { workspace } = await Engine.open(project.root)
  const map = CodeMap.of(workspace)
  const related = async (name, relation, depth = 1) =>
    (await map.neighbours(name, { depth })).neighbours.filter((one) => one.relation === relation).map(({ id }) => id)
  return { project, workspace, map, anew, related, find: async (text) => (await map.query(text)).map(({ id }) => id) }
}

const outlineOf = async (map, file) =>
  (await map.neighbours(file, { depth: 3 })).neighbours
    .filter(({ relation }) => relation === "defines")
    .sort((a, b) => a.line - b.line)
    .map(({ line, type, name }) => `${line} ${type} ${name}`)

describe("the code map", () => {
  it("finds definitions, and none in comments, strings or function bodies", async () => {
    const { map } = await open({
      "a.tsx": [
        "\ufeff// class InComment {}",
        "const text = `function inString() {}`",
        "/** Holds items.\r\n * @see more */",
        "@Injectable() export abstract class Cart<T> {",
        "  constructor(@Inject() private a: T) {}",
        "  get total() { function local() {} }",
        "  set total(value) {}",
        "  #clear = () => {}",
        "}",
        "export function pay(a: string): void",
        "export function pay(a: unknown) {}",
        "export const View = (() => <b>class</b>) as Component",
        "interface Priced { price(): number }",
        "namespace Shop { export enum Size { S } }",
        "type Id = string",
      ].join("\r\n"),
      "b.js": "exports.add = () => 1\nmodule.exports = { sub() {} }\nOld.prototype.go = function () {}\nreturn 010",
      "c.py": [
        '"""def in_doc(): pass"""',
        "LIMIT: int = 3",
        "@dataclass",
        "class Order(Base):",
        '    """One purchase."""',
        "    async def ship(self):",
        "        def local(): pass",
        "if FAST:",
        "    def größe(): pass",
      ].join("\n"),
    })
    assert.deepEqual(await outlineOf(map, "a.tsx"), [
      "2 const text",
      "5 class Cart",
      "6 method Cart.constructor",
      "7 method Cart.total",
      "9 method Cart.#clear",
      "11 function pay",
      "13 function View",
      "14 interface Priced",
      "14 method Priced.price",
      "15 namespace Shop",
      "15 enum Shop.Size",
      "16 type Id",
    ])
    assert.deepEqual(await outlineOf(map, "b.js"), ["1 function add", "2 function sub", "3 method Old.go"])
    const python = ["2 const LIMIT", "4 class Order", "6 method Order.ship", "9 function größe"]
    assert.deepEqual(await outlineOf(map, "c.py"), python)
    const said = async (name) => (await map.query(name)).map(({ signature, doc, endLine }) => [signature, doc, endLine])
    assert.deepEqual((await said("Cart"))[0], ["export abstract class Cart<T>", "Holds items.", 10])
    assert.deepEqual((await said("Order"))[0], ["class Order(Base)", "One purchase.", 7])
  })

  it("resolves imports of scripts to files", async () => {
    const targets = {
      'import "./plain"': "app/src/plain.tsx",
      'import type { A } from "./typed.js"': "app/src/typed.ts",
      'export * from "./folder"': "app/src/folder/index.js",
      'const data = require("../data.json")': "app/data.json",
      'const later = () => import("./lazy.mjs")': "app/src/lazy.mts",
      'import "@/deep/aliased"': "app/src/deep/aliased.ts",
      'import "#own"': "app/src/own.ts",
      'import "@shop/ui"': "ui/src/index.ts",
      'import "@shop/ui/parts/button"': "ui/src/parts/button.ts",
      'import "../../ui"': "ui/src/index.ts",
    }
    const importers = Object.keys(targets).map((line, n) => [`app/src/use${n}.ts`, `${line}\nimport "react"`])
    const { map, related } = await open({
      ...Object.fromEntries([...Object.values(targets).map((file) => [file, ""]), ...importers]),
      "base.json": '// shared\n{ "compilerOptions": { "paths": { "@/*": ["missing/*", "app/src/*"], }, }, }',
      "app/tsconfig.json": { references: [{ path: "./tsconfig.app.json" }], extends: "./tsconfig.json" },
      "app/tsconfig.app.json": { extends: "../base" },
      "app/package.json": { imports: { "#own": { default: "./src/own.js" } } },
      "ui/package.json": { name: "@shop/ui", exports: { ".": "./dist/index.js", "./parts/*": "./dist/parts/*.js" } },
    })
    for (const [n, [line, file]] of Object.entries(targets).entries())
      assert.deepEqual(await related(`app/src/use${n}.ts`, "imports"), [file], line)
    assert.deepEqual((await map.neighbours("use0.ts")).external, ["react"])
  })

  it("resolves imports of Python to files", async () => {
    const { related } = await open({
      "src/shop/__init__.py": "from .cart import Cart",
      "src/shop/cart.py": "import json\nclass Cart: pass",
      "src/shop/json.py": "",
      "src/shop/pay/__init__.py": "",
      "src/shop/pay/card.py":
        "from .. import cart\nfrom . import (  # both\n  bank as b,\n)\ndef f():\n  from ..json import x",
      "src/shop/pay/bank.py": "",
      "tests/test_cart.py": "import helper, shop.pay.card as card\nfrom shop import Cart",
      "tests/helper.py": "",
    })
    const shop = (...names) => names.map((name) => `src/shop/${name}.py`)
    assert.deepEqual(await related("src/shop/cart.py", "imports"), [])
    assert.deepEqual(await related("card.py", "imports"), shop("cart", "json", "pay/bank"))
    assert.deepEqual(await related("test_cart.py", "imports"), [
      ...shop("__init__", "cart", "pay/card"),
      "tests/helper.py",
    ])
  })

  it("follows inheritance through renames and index files, past namesakes and cycles", async () => {
    const { map, related } = await open({
      "base.ts": "export default class Base {}\nexport interface Priced {}",
      "decoy.ts": "export class Base {}",
      "index.js": 'export { default as Root } from "./base"\nexport * from "./loop"\nexport * from "./base"',
      "loop.ts": 'export * from "./index"',
      "item.ts":
        'import { Root as R } from "."\nimport * as all from "./loop"\nexport class Item extends R implements all.Priced {}',
      "book.js": 'const { Item } = require("./item")\nmodule.exports = class Book extends Mixin(Item) {}',
      "novel.js": 'const B = require("./book")\nclass Novel extends B {}',
      "zoo/animal.py": "class Animal: pass\nclass Meta: pass",
      "dog.py": "import zoo.animal\nfrom zoo.animal import *\nclass Dog(zoo.animal.Animal[int], metaclass=Meta): pass",
    })
    assert.deepEqual(await related("Item", "inherits"), ["base.ts#Base", "base.ts#Priced"])
    assert.deepEqual(await related("base.ts#Base", "inherited by", 3), [
      "item.ts#Item",
      "book.js#Book",
      "novel.js#Novel",
    ])
    assert.deepEqual(await related("base.ts#Base", "imported by"), ["index.js", "item.ts"])
    assert.deepEqual(await related("decoy.ts#Base", "inherited by"), [])
    assert.deepEqual(await related("Dog", "inherits"), ["zoo/animal.py#Animal"])
    await assert.rejects(map.neighbours("Base"), { status: "INVALID_INPUT", message: /base\.ts#Base, decoy\.ts#Base/ })
    await assert.rejects(map.neighbours("Novl"), { status: "INVALID_INPUT", message: /Nearest: novel\.js#Novel/ })
  })

  it("parses only what changed, forgets what is gone, and survives a damaged index", async () => {
    const { project, workspace, map, anew, find, related } = await open(
      {
        ".gitignore": "dist/",
        "dist/built.js": "function oldName() {}",
        "node_modules/x/index.js": "function oldName() {}",
        "a.ts": 'import "./later"\nexport function oldName() {}',
        "b.py": "def leaving():\n    yield\n",
        "broken.ts": "export class {{{",
        "huge.js": "//".padEnd(600_000),
      },
      { git: false },
    )
    const counts = ({ indexed, unchanged, removed }) => [indexed, unchanged, removed]
    const first = await map.index()
    assert.deepEqual(
      [counts(first), first.problems.map(({ file }) => file)],
      [
        [4, 0, 0],
        ["broken.ts", "huge.js"],
      ],
    )
    assert.deepEqual(await find("old_name"), ["a.ts#oldName"])
    project.write({ "later.ts": "" })
    assert.deepEqual(await related("later.ts", "imported by"), ["a.ts"])

    project.write({ "a.ts": "export function fresh() {}", "b.py": null })
    assert.deepEqual(counts(await (await anew()).index()), [1, 3, 1])
    assert.deepEqual([await find("oldName"), await find("leaving"), await find("fre")], [[], [], ["a.ts#fresh"]])

    const folder = join(workspace.paths.own, "codemap")
    for (const name of readdirSync(folder)) writeFileSync(join(folder, name), "2 other\n[[")
    assert.deepEqual(counts(await (await anew()).index()), [4, 0, 0])
    assert.ok(!existsSync(project.path(".parallax")))
  })

  it("tells the preflight what depends on the files that it names or has touched", async () => {
    const many = Array.from({ length: 40 }, (_, n) => `src/${"long-".repeat(20)}${n}.js`)
    const { engine, agent } = await startWork({
      "src/tax.js": "export function roundTax() {}\nexport function total() {}\nexport class Rate {}",
      "src/cart.js": 'import { total, Rate } from "./tax"\nclass Reduced extends Rate {}',
      "src/shop.js": 'import "./cart"',
      "test/tax.test.js": 'import "../src/tax"',
      ...Object.fromEntries(many.map((file, n) => [file, n > 0 ? `import "../${many[n - 1]}"` : ""])),
    })
    const note = (criteria) => pack.atPreflight(engine.workspace, { criteria, invariants: "Nothing else" }, "ses_a")
    const tax = "imported by src/cart.js; tested by test/tax.test.js; inherited by Reduced; indirectly src/shop.js"
    for (const criteria of ["Fix src/tax.js.", "tax.js rounds", "roundTax rounds up", "The total is exact"])
      assert.equal(await note(criteria), `From the code map:\n- src/tax.js: ${tax}.`, criteria)
    assert.equal(await note("The logo is blue"), null)
    const long = await note(many.join(" "))
    assert.ok(Buffer.byteLength(long) <= PREFLIGHT_BYTES && /\d+ more files/.test(long), long)

    await agent.preflight()
    await agent.shell({ "src/cart.js": "" })
    assert.equal(await note("The logo is blue"), "From the code map:\n- src/cart.js: imported by src/shop.js.")
  })
})
