// One small calculator in each language. `sum` is the body of its add function, which "a * b" breaks.
import { mkdirSync, symlinkSync } from "node:fs"
import { dirname } from "node:path"
import { fileURLToPath } from "node:url"

export function link(project, path, target) {
  mkdirSync(dirname(project.path(path)), { recursive: true })
  symlinkSync(target, project.path(path))
}

const installed = (path) => fileURLToPath(new URL(`../../node_modules/${path}`, import.meta.url))
export const withMocha = (project) => link(project, "node_modules/.bin/mocha", installed("mocha/bin/mocha.js"))
export const withTsc = (project) => link(project, "node_modules/.bin/tsc", installed("typescript/bin/tsc"))

export const js = {
  code: (sum = "a + b", more = "") => `exports.add = (a, b) => ${sum}\nexports.neg = (a) => -a\n${more}`,
  manifest: (scripts = {}, more = {}) => ({ name: "calc", scripts: { test: "node --test", ...scripts }, ...more }),
  /** The first case is on line 4. */
  suite: (...cases) =>
    `const assert = require("node:assert")\nconst it = globalThis.it ?? require("node:test")\nconst calc = require("../src/calc")\n${cases.join("\n")}\n`,
  adds: (expected = "5") => `it("adds", () => assert.strictEqual(calc.add(2, 3), ${expected}))`,
  negates: `it("negates", () => assert.strictEqual(calc.neg(2), -2))`,
  project: (files = {}) => ({
    ".gitignore": "node_modules\ndist\n",
    "package.json": js.manifest(),
    "src/calc.js": js.code(),
    "test/add.test.js": js.suite(js.adds()),
    "test/neg.test.js": js.suite(js.negates),
    ...files,
  }),
}
export const JS_BUG = { "src/calc.js": js.code("a * b") }
export const JS_SIX = { "test/add.test.js": js.suite(js.adds("6")) }

/** The tests load dist/, which only `npm run build` makes. */
export const built = {
  suite: (...cases) => js.suite(...cases).replace("../src/", "../dist/"),
  project: (files = {}) =>
    js.project({
      "package.json": js.manifest({ build: "mkdir -p dist && cp src/* dist" }),
      "test/add.test.js": built.suite(js.adds()),
      ...files,
    }),
  prepare: (project) => project.write({ "dist/calc.js": project.read("src/calc.js") }),
}

export const typed = {
  config: (more = {}) => ({
    compilerOptions: { checkJs: true, noEmit: true, strict: false, lib: ["es5"], types: [], skipLibCheck: true },
    include: ["src"],
    ...more,
  }),
  project: () => js.project({ "package.json": js.manifest({ typecheck: "tsc" }), "tsconfig.json": typed.config() }),
  mistake: `/** @type {number} */\nexports.limit = "ten"\n`,
}

export const py = {
  code: (sum = "a + b", doc = "") => `def add(a, b):\n${doc}    return ${sum}\n\n\ndef neg(a):\n    return -a\n`,
  example: (expected) => `    """Adds.\n\n    >>> add(4, 4)\n    ${expected}\n    """\n`,
  manifest: (options = "") => `[project]\nname = "calc"\nversion = "1"\n\n[tool.pytest.ini_options]\n${options}\n`,
  /** The first case is on line 4. */
  suite: (...cases) => `import pytest\nimport calc\n\n${cases.join("\n")}`,
  adds: (expected = "5") => `def test_adds():\n    assert calc.add(2, 3) == ${expected}\n`,
  negates: "def test_negates():\n    assert calc.neg(2) == -2\n",
  project: (files = {}) => ({
    "pyproject.toml": py.manifest(),
    "calc.py": py.code(),
    "tests/test_calc.py": py.suite(py.adds(), py.negates),
    ...files,
  }),
}
export const PY_BUG = { "calc.py": py.code("a * b") }

export const rust = {
  adds: (expected = "5") => `    #[test]\n    fn adds() { assert_eq!(add(2, 3), ${expected}); }\n`,
  code: (sum = "a + b") => `pub fn add(a: i32, b: i32) -> i32 { ${sum} }\n`,
  /** The first case's attribute is on line 6. */
  library: (sum = "a + b", tests = rust.adds()) =>
    `${rust.code(sum)}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`,
  manifest: (lib = "doctest = false") =>
    `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\n${lib}\n`,
  project: (files = {}) => ({
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": rust.manifest(),
    "src/lib.rs": rust.library(),
    ...files,
  }),
}

export const go = {
  code: (sum = "a + b") => `package calc\n\nfunc Add(a, b int) int { return ${sum} }\n`,
  suite: (...cases) => `package calc\n\nimport "testing"\n\n${cases.join("\n")}`,
  adds: (expected = "5", name = "TestAdds") =>
    `func ${name}(t *testing.T) {\n\tif got := Add(2, 3); got != ${expected} {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n`,
  project: (files = {}) => ({
    "go.mod": "module example.invalid/calc\n\ngo 1.19\n",
    "calc.go": go.code(),
    "calc_test.go": go.suite(go.adds()),
    ...files,
  }),
}
