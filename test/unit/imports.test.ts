import assert from "node:assert/strict"
import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join, posix } from "node:path"
import { fileURLToPath } from "node:url"
import ts from "typescript"

const ROOT = fileURLToPath(new URL("../..", import.meta.url))

/** In each list, a folder imports only those before it. */
const ORDER = {
  src: ["base", "protocol", "toolchains", "core", "runs", "features", "engine", "link", "opencode", "editor", "cli"],
  "src/core": [
    ...["store", "config", "snapshots", "checks", "journal", "hunks", "gate", "evidence", "write", "tracking"],
    ...["grades", "change", "trace", "verify", "turns", "review"],
  ],
}

const BEHIND_THE_DOOR = /^src\/(toolchains|core|runs|features)\//
const OUTSIDE_THE_DOOR = /^src\/(link|opencode|editor|cli|extension)\b/
/** The rest of opencode/ is OpenCode as a program on this machine, which the editor and the CLI start and examine. */
const ADAPTERS = [/^src\/opencode\/(plugin\/|v1\/|v2\/|[^/]+$)/, /^src\/(editor\/|extension)/, /^src\/cli\//]

const adapterOf = (file) => ADAPTERS.findIndex((pattern) => pattern.test(file))

/** The folder where the two paths part, and the child of it that each is in. */
function fork(from, to) {
  const [ours, theirs] = [from.split("/"), to.split("/")]
  const at = ours.findIndex((name, depth) => name !== theirs[depth])
  const areFolders = at >= 0 && at < ours.length - 1 && at < theirs.length - 1
  return areFolders ? { parent: ours.slice(0, at).join("/"), from: ours[at], to: theirs[at] } : null
}

function faultOf(from, to) {
  if (to === "vscode") return adapterOf(from) === 1 ? null : "only the editor adapter knows VS Code"
  if (/^@opencode(-ai)?\//.test(to)) return adapterOf(from) === 0 ? null : "only the plugin knows OpenCode's packages"
  if (!to.startsWith("./")) return null
  const file = to.slice(2)
  if (from.startsWith("webview-ui/"))
    return /^(webview-ui|src\/protocol)\//.test(file) ? null : "a webview imports only the protocol"
  if (!file.startsWith("src/")) return "it is outside src/"
  if (OUTSIDE_THE_DOOR.test(from) && BEHIND_THE_DOOR.test(file)) return "adapters go through engine/"
  if (adapterOf(file) >= 0 && adapterOf(file) !== adapterOf(from)) return "nothing else imports an adapter"
  const parting = fork(from, file)
  const order = ORDER[parting?.parent]
  if (!order) return null
  const unknown = [parting.from, parting.to].find((name) => !order.includes(name))
  if (unknown) return `${unknown}/ has no place in the order`
  return order.indexOf(parting.to) < order.indexOf(parting.from) ? null : `${parting.to}/ comes later`
}

/** Type imports, re-exports, import() and require() all count. A file of ours comes back as `./src/…`. */
function importsOf(file, source) {
  return ts.preProcessFile(source, true, true).importedFiles.map(({ fileName }) => {
    if (!fileName.startsWith(".")) return fileName
    const path = posix.join(posix.dirname(file), fileName)
    return existsSync(join(ROOT, path, "index.ts")) ? `./${path}/index` : `./${path}`
  })
}

function faultsIn(sources) {
  return Object.entries(sources).flatMap(([file, source]) =>
    importsOf(file, source).flatMap((target) => {
      const fault = faultOf(file, target)
      return fault ? [`${file} may not import ${target}: ${fault}`] : []
    }),
  )
}

/** Each group of neighbouring folders, at any depth, that import one another in a circle. */
function cyclesIn(sources) {
  const imported = new Map()
  for (const [file, source] of Object.entries(sources)) {
    for (const target of importsOf(file, source).filter((name) => name.startsWith("./"))) {
      const parting = fork(file, target.slice(2))
      if (!parting) continue
      const folder = `${parting.parent}/${parting.from}`
      imported.set(folder, [...(imported.get(folder) ?? []), `${parting.parent}/${parting.to}`])
    }
  }
  function reachedFrom(folder) {
    const reached = new Set(imported.get(folder))
    for (const next of reached) for (const further of imported.get(next) ?? []) reached.add(further)
    return reached
  }
  const circleOf = (folder) => [...reachedFrom(folder)].filter((other) => reachedFrom(other).has(folder)).sort()
  return [...new Set([...imported.keys()].map((folder) => circleOf(folder).join(" ")))].filter(Boolean)
}

describe("imports", () => {
  const sources = Object.fromEntries(
    ["src", "webview-ui"]
      .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => `${folder}/${file}`))
      .filter((file) => /\.[cm]?[jt]sx?$/.test(file))
      .map((file) => [file.replaceAll("\\", "/"), readFileSync(join(ROOT, file), "utf8")]),
  )

  it("follow the order of the layers", () => {
    assert.ok(sources["src/engine/engine.ts"] && sources["webview-ui/debate/main.tsx"])
    assert.deepEqual(faultsIn(sources), [])
  })

  it("make no cycle between folders", () => assert.deepEqual(cyclesIn(sources), []))

  it("are refused in each wrong direction", () => {
    for (const [file, source] of [
      ["src/base/a.ts", 'import { b } from "../protocol/b"'],
      ["src/core/store/a.ts", 'import type { B } from "../review/b"'],
      ["src/core/new/a.ts", 'import "../store/b"'],
      ["src/runs/a.ts", 'import "../features/packs"'],
      ["src/engine/a.ts", 'import * as vscode from "vscode"'],
      ["src/engine/a.ts", 'import type { Plugin } from "@opencode-ai/plugin"'],
      ["src/engine/a.ts", 'import "../../test/support/model"'],
      ["src/link/a.ts", 'export * from "../opencode/main"'],
      ["src/opencode/plugin/a.ts", 'const b = await import("../../editor/b")'],
      ["src/opencode/doctor/a.ts", 'import "../plugin/b"'],
      ["src/cli/a.ts", 'const b = require("../opencode/v2/b")'],
      ["src/cli/a.ts", 'type B = import("./../editor/b").B'],
      ["src/cli/a.ts", 'import "../core/review"'],
      ["src/extension.ts", 'import "./core/store/paths"'],
      ["src/editor/a.ts", 'import "../../webview-ui/b"'],
      ["webview-ui/debate/a.tsx", 'import "../../src/engine/b"'],
      ["webview-ui/a.ts", 'import "vscode"'],
    ])
      assert.equal(faultsIn({ [file]: source }).length, 1, `${file}: ${source}`)
  })

  it("may be of libraries, a folder's own files and the layers before it", () => {
    const source = 'import "vscode-jsonrpc/node"; import "./b"; import "../engine/c" // import "vscode"'
    assert.deepEqual(faultsIn({ "src/link/a.ts": source }), [])
  })

  it("show a cycle through a third folder, at any depth", () => {
    const sources = {
      "src/editor/a/x.ts": 'import "../b/x"',
      "src/editor/b/x.ts": 'import type { X } from "../c/deep/x"',
      "src/editor/c/deep/x.ts": 'import "../../a/x"',
      "src/editor/d/x.ts": 'import "../a/x"',
    }
    assert.deepEqual(cyclesIn(sources), ["src/editor/a src/editor/b src/editor/c"])
  })
})
