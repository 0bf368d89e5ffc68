import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import * as esbuild from "esbuild"
import { onFirstUse } from "./lib/on-first-use.mjs"

process.chdir(fileURLToPath(new URL("..", import.meta.url)))

const { version } = JSON.parse(readFileSync("package.json", "utf8"))
const treeSitter = "node_modules/@vscode/tree-sitter-wasm"
const syntax = `syntax-${JSON.parse(readFileSync(`${treeSitter}/package.json`, "utf8")).version}`
const common = {
  bundle: true,
  platform: "node",
  target: "node20",
  minify: true,
  logLevel: "warning",
  // jsonc-parser's CommonJS build loads its parts in a way that a bundler cannot follow.
  mainFields: ["module", "main"],
  define: {
    PARALLAX_VERSION: JSON.stringify(version),
    SYNTAX_FOLDER: `"plugin/${syntax}"`,
    "import.meta.resolve": "undefined", // A bundle has no packages beside it.
  },
}

// Only `require` is given the `vscode` module.
const inEditor = { format: "cjs", external: ["vscode"], supported: { "dynamic-import": false } }

/** Neither OpenCode's start nor the editor's needs any of these, and nor does an edit. */
const LARGE_LIBRARIES = [
  "diff",
  "dotenv",
  "execa",
  "fast-xml-parser",
  "markdown-it",
  "semver",
  "smol-toml",
  "vscode-jsonrpc/node",
  "yaml",
]

const bundles = [
  { entryPoints: ["src/extension.ts"], outfile: "dist/extension.js", ...inEditor },
  {
    entryPoints: ["src/editor/index.ts"],
    outfile: "dist/editor.js",
    ...inEditor,
    plugins: [onFirstUse(LARGE_LIBRARIES, common)],
  },
  { entryPoints: ["src/cli/start.ts"], outfile: "dist/cli.js", format: "cjs" },
  // A script that code-cache.ts compiles has no `import()`.
  {
    entryPoints: ["src/cli/main.ts"],
    outfile: "dist/cli-main.js",
    format: "cjs",
    supported: { "dynamic-import": false },
  },
  { entryPoints: ["src/opencode/index.ts"], outfile: "dist/plugin/index.js", format: "esm" },
  {
    entryPoints: ["src/opencode/main.ts"],
    outfile: "dist/plugin/main.cjs",
    format: "cjs",
    supported: { "dynamic-import": false },
    plugins: [onFirstUse(LARGE_LIBRARIES, common)],
    define: { ...common.define, SYNTAX_FOLDER: `"${syntax}"`, "import.meta.url": "importMetaUrl" },
    banner: { js: '"use strict"; const importMetaUrl = require("node:url").pathToFileURL(__filename).href;' },
  },
  { entryPoints: ["src/opencode/v2/tui.ts"], outfile: "dist/plugin/tui.js", format: "esm" },
  {
    entryPoints: { debate: "webview-ui/debate/main.tsx" },
    outdir: "dist/webview",
    format: "iife",
    platform: "browser",
    target: "chrome132", // VS Code 1.100
    mainFields: ["browser", "module", "main"],
    loader: { ".ttf": "file" },
    assetNames: "[name]",
  },
].map((bundle) => ({ ...common, ...bundle }))

// The plugin directory stands alone, so that it works wherever it is copied.
mkdirSync("dist/plugin", { recursive: true })
writeFileSync("dist/plugin/package.json", `${JSON.stringify({ type: "module", version })}\n`)
for (const folder of ["agents", "skills"]) cpSync(folder, `dist/plugin/${folder}`, { recursive: true })

// Tree-sitter is read when something is parsed. The editor and the CLI use the plugin's copy.
const grammars = Object.values(JSON.parse(readFileSync("src/base/syntax/grammars.json", "utf8")))
for (const file of ["tree-sitter.wasm", ...grammars])
  cpSync(`${treeSitter}/wasm/${file}`, `dist/plugin/${syntax}/${file}`)
cpSync(`${treeSitter}/wasm/tree-sitter.js`, `dist/plugin/${syntax}/tree-sitter.cjs`)

if (process.argv.includes("--watch")) {
  for (const bundle of bundles) {
    const context = await esbuild.context({ ...bundle, minify: false, sourcemap: true, logLevel: "info" })
    await context.watch()
  }
} else {
  await Promise.all(bundles.map((bundle) => esbuild.build(bundle)))
}
