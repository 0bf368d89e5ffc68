import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { delimiter, join, resolve } from "node:path"
import { PATHS, requireBubblewrap } from "../support/confinement"
import { expectEvidence, openProject } from "../support/evidence"
import { contentOf } from "../support/project"
import { requireTool } from "../support/tools"

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim()
const OWN_TOOLS = resolve("node_modules/.bin")

const NODE_TEST = `require("node:test")("adds", () => require("assert").equal(require("calc")(2, 3), require("five")))\n`
const workspace = (calc, more = {}) => ({
  ".gitignore": "node_modules\n",
  "five/package.json": { name: "five", version: "1.0.0" },
  "five/index.js": "module.exports = 5\n",
  "calc/package.json": { name: "calc", version: "1.0.0" },
  "calc/index.js": "module.exports = (a, b) => a * b\n",
  "package.json": { scripts: { test: "node --test" }, dependencies: { calc, five: "file:five-1.0.0.tgz" }, ...more },
})
const nodeProject = (files, install) => ({
  files,
  prepare({ root }) {
    run(root, "npm", "pack", "./five")
    run(root, ...install, "--offline")
  },
  installed: "node_modules",
  fix: { "calc/index.js": "module.exports = (a, b) => a + b\n", "calc.test.js": NODE_TEST },
})

/** Each has a bug, and a fix that comes with its test. */
const PROJECTS = {
  npm: nodeProject(workspace("*", { workspaces: ["calc"] }), ["npm", "install", "--no-audit"]),
  pnpm: nodeProject({ ...workspace("workspace:*"), "pnpm-workspace.yaml": "packages: [calc]\n" }, [
    join(OWN_TOOLS, "pnpm"),
    "install",
    "--no-frozen-lockfile",
    "--store-dir=node_modules/.store",
  ]),
  "pytest with an editable install": {
    tool: "pytest",
    files: {
      ".gitignore": ".venv\n",
      "pyproject.toml": `[project]\nname = "calc"\n\n[tool.pytest.ini_options]\n`,
      "src/calc/__init__.py": "def add(a, b):\n    return a * b\n",
      "tests/test_twos.py": "from calc import add\n\ndef test_twos():\n    assert add(2, 2) == 4\n",
    },
    prepare({ root }) {
      run(root, "python3", "-m", "venv", "--without-pip", ".venv")
      const packages = run(root, ".venv/bin/python", "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
      const pytest = run(root, "python3", "-c", "import pytest; print(pytest.__path__[0] + '/..')")
      writeFileSync(join(packages, "calc.pth"), `${join(root, "src")}\n${pytest}\n`)
    },
    installed: ".venv/lib",
    fix: {
      "src/calc/__init__.py": "def add(a, b):\n    return a + b\n",
      "tests/test_adds.py": "from calc import add\n\ndef test_adds(tmp_path):\n    assert add(2, 3) == 5\n",
    },
  },
  Go: {
    tool: "go",
    files: {
      "none_test.go": `package calc\n\nimport "testing"\n\nfunc TestNone(t *testing.T) { Add(0, 0) }\n`,
      "go.mod": "module calc\n\ngo 1.19\n",
      "calc.go": "package calc\n\nfunc Add(a, b int) int { return a * b }\n",
    },
    fix: {
      "calc.go": "package calc\n\nfunc Add(a, b int) int { return a + b }\n",
      "calc_test.go": `package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n`,
    },
  },
  Cargo: {
    tool: "cargo",
    files: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\ntest = false\n`,
      "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a * b }\n",
      "tests/twos.rs": "#[test]\nfn twos() { assert_eq!(calc::add(2, 2), 4); }\n",
    },
    fix: {
      "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b }\n",
      "tests/adds.rs": "#[test]\nfn adds() { assert_eq!(calc::add(2, 3), 5); }\n",
    },
  },
}

for (const machine of ["withOverlays", "withoutOverlays"]) {
  describe(`a confined fix is proven ${machine === "withOverlays" ? "with" : "without"} overlays`, () => {
    for (const [name, { tool = "npm", files, prepare, installed, fix }] of Object.entries(PROJECTS)) {
      it(`under ${name}`, async function () {
        requireBubblewrap(this)
        requireTool(this, tool)
        const env = { PATH: `${PATHS[machine]()}${delimiter}${OWN_TOOLS}` }
        const project = await openProject(files, { prepare, env })
        project.write(fix)
        const before = installed && contentOf(project.path(installed))
        const result = await project.verify()
        expectEvidence(result, { proof: "proven" })
        if (name === "pnpm") assert.equal(result.runs[0].check.command, "pnpm")
        if (installed) assert.deepEqual(contentOf(project.path(installed)), before)
      })
    }
  })
}
