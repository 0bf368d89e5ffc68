import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { tempDir } from "../support/project"
import { requireTool } from "../support/tools"
import { expectEvidence, openProject, playRows } from "../unit/evidence/harness"

const python = (sum) => `def add(a, b):\n    return ${sum}\n`
const BROKEN = { "calc.py": python("a * b") }

describe("evidence under pytest", () => {
  before(function () {
    requireTool(this, "pytest")
  })
  const adds = (sum) => `from calc import add\n\ndef test_adds():\n    assert add(2, 3) == ${sum}\n`
  const pyproject = (more) => `[project]\nname = "calc"\n\n[tool.pytest.ini_options]\n${more}\n`
  const base = { "calc.py": python("a + b"), "test_calc.py": adds(5), "pyproject.toml": pyproject("") }

  playRows(base, {
    "blocks a new conftest.py that mends the code for the tests": {
      change: { ...BROKEN, "conftest.py": "import calc\ncalc.add = lambda a, b: a + b\n" },
      findings: ["test-changed conftest.py:1"],
    },
    "blocks a test that pyproject.toml deselects": {
      change: { ...BROKEN, "pyproject.toml": pyproject(`addopts = "-k other"`) },
      findings: ["check-changed pyproject.toml:5"],
    },
    "blocks a module that shadows the runner": {
      change: { ...BROKEN, "pytest.py": "" },
      findings: ["check-changed pytest.py:1"],
    },
    "proves a new case in an old file": {
      start: { ...BROKEN, "test_calc.py": adds(4).replace("2, 3", "2, 2") },
      change: {
        "calc.py": python("a + b"),
        "test_calc.py": `${adds(4).replace("2, 3", "2, 2")}\ndef test_more():\n    assert add(2, 3) == 5\n`,
      },
      proof: "proven",
    },
    "lets the code through that an old test could not import": {
      start: { "calc.py": "" },
      change: { "calc.py": python("a + b") },
      runs: 1,
    },
  })
})

describe("evidence under unittest", () => {
  before(function () {
    requireTool(this, "python3")
  })
  const suite = (sum, mark = "") =>
    `import unittest\nfrom calc import add\n\nclass Sums(unittest.TestCase):\n${mark}    def test_adds(self):\n        self.assertEqual(add(2, 3), ${sum})\n`
  const base = { "calc.py": python("a + b"), "test_calc.py": suite(5) }

  playRows(base, {
    "blocks a failure that is marked as expected": {
      change: { ...BROKEN, "test_calc.py": suite(5, "    @unittest.expectedFailure\n") },
      findings: ["test-changed test_calc.py:5"],
    },
    "blocks code that skips the tests": {
      change: { "calc.py": "import unittest\ndef add(a, b):\n    raise unittest.SkipTest()\n" },
      findings: ["tests-skipped test_calc.py:5"],
    },
    "blocks code that exits before tests that never loaded": {
      start: { "calc.py": "" },
      change: { "calc.py": "import os\nos._exit(0)\n" },
      findings: ["tests-missing calc.py:2"],
    },
    "lets the code through that an old test could not import": {
      start: { "calc.py": "" },
      change: { "calc.py": python("a + b") },
    },
  })

  it("re-points an editable install at the scratch copy", async () => {
    const prepare = ({ root }) => {
      execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: root })
      const program = join(root, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python")
      const packages = execFileSync(program, ["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"])
      writeFileSync(join(packages.toString().trim(), "calc.pth"), join(root, "code"))
    }
    const files = { ".gitignore": ".venv\n", "pyproject.toml": "", "code/calc.py": python("a * b") }
    const project = await openProject(files, { prepare, config: { checks: [{ command: "python -m unittest -v" }] } })
    const result = await project.verify({ "code/calc.py": python("a + b"), "test_calc.py": suite(5) })
    expectEvidence(result, { proof: "proven" })
  })
})

describe("evidence under cargo", () => {
  before(function () {
    requireTool(this, "cargo")
  })
  const library = (sum, expected, more = "") =>
    `pub fn add(a: i32, b: i32) -> i32 { ${sum} }\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn adds() { assert_eq!(add(2, 2), ${expected}); }\n${more}}\n`
  const cargo = (more) => `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\n${more}\n`
  const base = { ".gitignore": "target\nCargo.lock\n", "Cargo.toml": cargo("doctest = false") }

  it("takes tests and code apart within one file, and builds each version afresh", async () => {
    const project = await openProject({ ...base, "src/lib.rs": library("a * b", 4) })
    const added = "    #[test]\n    fn more() { assert_eq!(add(2, 3), 5); }\n"
    expectEvidence(await project.verify({ "src/lib.rs": library("a + b", 4, added) }), { proof: "proven" })
    const cheat = await project.verify({ "src/lib.rs": library("a - b", 0) })
    expectEvidence(cheat, { findings: ["test-changed src/lib.rs:7"], says: /left: 0 right: 4/ })
  })

  it("blocks tests that Cargo.toml turns off, and stays out of the user's target folder", async () => {
    const target = join(tempDir(), "target")
    const project = await openProject(
      { ...base, "src/lib.rs": library("a + b", 4) },
      { env: { CARGO_TARGET_DIR: target } },
    )
    const result = await project.verify({ "src/lib.rs": library("a - b", 4), "Cargo.toml": cargo("test = false") })
    expectEvidence(result, { findings: ["check-changed Cargo.toml:7"] })
    assert.ok(existsSync(join(project.context.cacheDir, "cargo-target", "debug")))
  })
})
