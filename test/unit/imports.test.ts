import assert from "node:assert/strict"
import { readdirSync, readFileSync } from "node:fs"
import { join, posix } from "node:path"
import { fileURLToPath } from "node:url"
import ts from "typescript"

const SRC = fileURLToPath(new URL("../../src", import.meta.url))
/** The webviews are beside src/, and count as one more part of it. */
const WEBVIEWS = "../webview-ui"

/** What each part of src/ may import besides itself and libraries. */
const MAY_IMPORT = {
  base: [],
  protocol: [],
  engine: ["base", "protocol"],
  link: ["protocol", "engine"],
  plugin: ["protocol", "engine", "link", "host", "opencode"],
  host: ["base", "protocol", "engine", "link"],
  cli: ["protocol", "engine", "link", "host"],
  editor: ["protocol", "engine", "link", "host", "vscode"],
  extension: ["protocol", "engine", "link", "host", "editor", "vscode"],
  "webview-ui": ["protocol"],
}

const partOf = (path) =>
  path
    .replace(/^\.\.\/(src\/|(?=webview-ui))/, "")
    .split("/")[0]
    .replace(/\.ts$/, "")

function targetOf(file, specifier) {
  if (specifier.startsWith(".")) return partOf(posix.join(posix.dirname(file), specifier))
  if (specifier === "vscode") return "vscode"
  if (/^@opencode(-ai)?\//.test(specifier)) return "opencode"
}

/** `file` is relative to src/. Type imports, re-exports, import() and require() all count. */
function violationsIn(file, source) {
  const part = partOf(file)
  if (!Object.hasOwn(MAY_IMPORT, part)) return [`${file} is in no known part of src/`]
  const allowed = [undefined, part, ...MAY_IMPORT[part]]
  return ts
    .preProcessFile(source, true, true)
    .importedFiles.filter(({ fileName }) => !allowed.includes(targetOf(file, fileName)))
    .map(({ fileName }) => `${file} may not import ${fileName}`)
}

describe("import directions", () => {
  it("hold for every file in src/ and webview-ui/", () => {
    const files = [".", WEBVIEWS]
      .flatMap((folder) => readdirSync(join(SRC, folder), { recursive: true }).map((file) => join(folder, file)))
      .map((file) => file.replaceAll("\\", "/"))
      .filter((file) => /\.[cm]?[jt]sx?$/.test(file) && !/^[^/]+\.d\.ts$/.test(file))
    for (const part of ["protocol", "webview-ui"]) assert.ok(files.some((file) => partOf(file) === part))
    assert.deepEqual(
      files.flatMap((file) => violationsIn(file, readFileSync(join(SRC, file), "utf8"))),
      [],
    )
  })

  it("are broken by each kind of wrong import", () => {
    for (const [file, source] of [
      ["protocol/a.ts", 'import { b } from "../engine/b"'],
      ["engine/store/a.ts", 'import type { B } from "../../link/b"'],
      ["engine/a.ts", 'import * as vscode from "vscode"'],
      ["engine/a.ts", 'import type { Plugin } from "@opencode-ai/plugin"'],
      ["engine/a.ts", 'import "../../test/support/model"'],
      ["link/a.ts", 'export * from "../plugin"'],
      ["plugin/a.ts", 'const b = await import("../editor/b")'],
      ["cli/a.ts", 'const b = require("../plugin/b")'],
      ["editor/a.ts", 'type B = import("./../cli/b").B'],
      ["extension.ts", 'import "./plugin/b"'],
      ["editor/a.ts", 'import "../../webview-ui/b"'],
      ["../webview-ui/debate/a.tsx", 'import "../../src/engine/b"'],
      ["../webview-ui/a.ts", 'import "vscode"'],
      ["helpers/a.ts", ""],
    ])
      assert.equal(violationsIn(file, source).length, 1, `${file}: ${source}`)
  })

  it("allow libraries, a part's own files and the parts below it", () => {
    const source = 'import "vscode-jsonrpc/node"; import "./b"; import "../engine/c" // import "vscode"'
    assert.deepEqual(violationsIn("link/a.ts", source), [])
  })
})
