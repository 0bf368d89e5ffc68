import assert from "node:assert/strict"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { transformSync } from "esbuild"
import { TOOLCHAINS } from "../../src/toolchains"

const SRC = fileURLToPath(new URL("../../src", import.meta.url))
/** The adapters are left out: they speak of npm only as the way in which OpenCode and Parallax are installed. */
const LAYERS = ["base", "protocol", "toolchains", "core", "runs", "features", "engine", "link"]

/** Its tools and files. Not "node", "go", "make" and "just" alone, which are also Parallax's runtime, or English. */
const NAMES = {
  node: /node_modules|package\\?\.json|node:test|\b(p?npm|yarn|jest|vitest|mocha)/i,
  python: /python|pytest|unittest\b|pyproject|conftest|venv|site-packages|__pycache__|\\?\.py\b/i,
  rust: /cargo|\brust|\\?\.rs\b/i,
  go: /\bgo\\?\.(mod|sum|work)|\\?\.go\b|\bGO[A-Z]{2,}\b(?<!GOAL|GONE)/,
  jvm: /maven|gradle|\bmvn|pom\\?\.xml|\bjava\b/i,
  dotnet: /dotnet|csproj|nuget/i,
  cmake: /cmakelists|\bctest\b/i,
  ruby: /gemfile|rakefile|\brspec|minitest|\\?\.rb\b/i,
  php: /\bphp|composer/i,
  bun: /bun:test|bunfig/i,
  deno: /deno\\?\.\w/i,
  make: /(?<!c)makefile|justfile|MAKEFLAGS/i,
}

/** Each names the toolchains beside it for a reason that is not about running their checks. */
const EXCEPTIONS = {
  // It lies below the toolchains, and only saves time by not searching their caches.
  "base/confinement/sockets.ts": ["node", "rust", "jvm"],
  // A folder that `compileall` leaves out, in a command line that users may have approved.
  "toolchains/python/discover.ts": ["node"],
  // A native addon is built from its CMakeLists.txt.
  "toolchains/node/discover.ts": ["cmake"],
  // It finds tests only where a package.json has no script for them.
  "toolchains/bun/index.ts": ["node"],
  // A TRX report has an element UnitTest.
  "toolchains/dotnet/trx.ts": ["python"],
  // Where credentials are kept, and how they begin.
  "core/checks/secret-files.ts": ["node", "python"],
  "core/checks/secrets.ts": ["node"],
  // A file name that has no extension.
  "runs/debate/citations.ts": ["make"],
  // Features about languages: a map of imports, and the user's own scripts.
  "features/packs/codemap/": ["node", "python"],
  "features/packs/scripts/": ["python"],
}

/** Comments may give examples. */
const codeOf = (file) =>
  transformSync(readFileSync(join(SRC, file), "utf8"), { loader: "ts", minifyWhitespace: true }).code

describe("the name of an ecosystem", () => {
  it("is known here for every toolchain", () =>
    assert.deepEqual(
      Object.keys(NAMES),
      TOOLCHAINS.map(({ name }) => name),
    ))

  it("appears only in its toolchain's folder, and in each of the exceptions", () => {
    const files = LAYERS.flatMap((layer) =>
      readdirSync(join(SRC, layer), { recursive: true }).map((file) => `${layer}/${file}`.replaceAll("\\", "/")),
    )
    const found = new Set()
    for (const file of files.filter((name) => name.endsWith(".ts") && name !== "toolchains/index.ts")) {
      const code = codeOf(file)
      const place = Object.keys(EXCEPTIONS).find((start) => file.startsWith(start)) ?? file
      for (const [name, pattern] of Object.entries(NAMES)) {
        const isNamed = pattern.test(code) || new RegExp(`"[./]+/(toolchains/)?${name}["/]`).test(code)
        if (isNamed && !file.startsWith(`toolchains/${name}/`)) found.add(`${place} names ${name}`)
      }
    }
    const allowed = Object.entries(EXCEPTIONS).flatMap(([place, names]) =>
      names.map((name) => `${place} names ${name}`),
    )
    assert.deepEqual([...found].sort(), allowed.sort())
  })
})
