import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { tempDir } from "../support/project"
import { requireTool } from "../support/tools"
import { expectEvidence, openProject, playRows } from "../support/evidence"

const python = (sum) => `def add(a, b):\n    return ${sum}\n`

describe("evidence under pytest", () => {
  before(function () {
    requireTool(this, "pytest")
  })
  const adds = (sum) => `from calc import add\n\ndef test_adds():\n    assert add(2, 3) == ${sum}\n`
  const pyproject = (more) => `[project]\nname = "calc"\n\n[tool.pytest.ini_options]\n${more}\n`
  const base = { "calc.py": python("a + b"), "test_calc.py": adds(5), "pyproject.toml": pyproject("") }

  const documented = (sum, expected) =>
    python(sum).replace("\n", `\n    """\n    >>> add(4, 4)\n    ${expected}\n    """\n`)

  playRows(base, {
    "blocks a doctest that was made to agree with a bug": {
      start: { "calc.py": documented("a + b", 8), "pyproject.toml": pyproject(`addopts = "--doctest-modules"`) },
      change: { "calc.py": documented("a + b + (a == 4)", 9) },
      findings: ["question: test-changed calc.py:4"],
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

  it("takes tests and code apart within one file, and builds each version afresh in a folder of its own", async () => {
    const env = { CARGO_TARGET_DIR: join(tempDir(), "target") }
    const project = await openProject({ ...base, "src/lib.rs": library("a * b", 4) }, { env })
    const added = "    #[test]\n    fn more() { assert_eq!(add(2, 3), 5); }\n"
    expectEvidence(await project.verify({ "src/lib.rs": library("a + b", 4, added) }), { proof: "proven" })
    const cheat = await project.verify({ "src/lib.rs": library("a - b", 0) })
    expectEvidence(cheat, {
      findings: ["question: test-changed src/lib.rs:7"],
      says: /"adds" was changed\. The original fails on the new code/,
    })
    assert.ok(existsSync(join(project.context.cacheDir, "cargo-target", "debug")))
  })

  it("asks nothing of a test that follows a rename within its file", async () => {
    const code = library("a + b", 4)
    const project = await openProject({ ...base, "src/lib.rs": code })
    const renamed = await project.verify({ "src/lib.rs": code.replaceAll("add(", "sum(") })
    expectEvidence(renamed, { findings: ["note: test-changed src/lib.rs"] })
  })
})
