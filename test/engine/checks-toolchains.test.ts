import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { readdirSync } from "node:fs"
import { discoverChecks } from "../../src/core/checks/discover"
import { failureExcerpt } from "../../src/core/checks/excerpt"
import { narrowCheck } from "../../src/core/checks/narrow"
import { runCheck } from "../../src/core/checks/run"
import { makeProject, tempDir } from "../support/project"
import { requireTool } from "../support/tools"
import { snapshot } from "../unit/checks/snapshot"

async function discovered(files) {
  const { root } = makeProject(files, { git: false })
  const { checks } = await discoverChecks(snapshot(files), [], undefined)
  assert.equal(checks.length, 1)
  const run = (check = checks[0], options = {}) =>
    runCheck(check, { root, env: process.env, timeoutMs: 110_000, ...options })
  return { root, check: checks[0], run }
}

const unittest = (name, value) =>
  `import unittest, calc\nclass T(unittest.TestCase):\n  def test_${name}(self): self.assertEqual(calc.two, ${value})\n`
const goTest = (name, body) => `package ${name}\nimport "testing"\nfunc Test_${name}(t *testing.T) { ${body} }\n`

/** Each has a test `bad` that fails on 41, and a file whose test `good` passes. */
const PROJECTS = {
  "node:test": {
    tool: "npm",
    good: "test/good.js",
    files: {
      "package.json": { scripts: { test: "node --test" } },
      "test/good.js": `require("node:test")("good", () => {})`,
      "test/bad.js": `require("node:test")("bad", () => require("assert").equal(2, 41))`,
    },
  },
  pytest: {
    tool: "pytest",
    good: "tests/test_good.py",
    files: {
      "calc.py": "two = 2",
      "tests/test_good.py": "def test_good(): pass",
      "tests/test_bad.py": "import calc\ndef test_bad(): assert calc.two == 41",
    },
  },
  unittest: {
    tool: "python3",
    good: "tests/test_good.py",
    files: {
      "calc.py": "two = 2",
      "tests/test_good.py": unittest("good", 2),
      "tests/test_bad.py": unittest("bad", 41),
    },
  },
  cargo: {
    tool: "cargo",
    good: "tests/good.rs",
    files: {
      "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"',
      "src/lib.rs": "",
      "tests/bad.rs": "#[test]\nfn bad() { assert_eq!(2, 41) }",
      "tests/good.rs": "#[test]\nfn good() {}",
    },
  },
  go: {
    tool: "go",
    good: "good/a_test.go",
    files: {
      "go.mod": "module calc\ngo 1.18",
      "good/a_test.go": goTest("good", ""),
      "bad/a_test.go": goTest("bad", 't.Fatal("want 41")'),
    },
  },
}

describe("discovered checks on real toolchains", function () {
  this.timeout(120_000)

  for (const [name, { tool, good, files }] of Object.entries(PROJECTS)) {
    it(`names every ${name} test, shows the failure, and narrows to one file`, async function () {
      requireTool(this, tool)
      const { check, run } = await discovered(files)
      const outcomes = ({ report }) => report.tests.map((test) => `${/good|bad/.exec(test.name)} ${test.status}`).sort()

      const whole = await run()
      assert.deepEqual([whole.verdict, outcomes(whole)], ["fail", ["bad failed", "good passed"]], whole.output)
      assert.match(failureExcerpt(whole, 800), /\b41\b/)

      const part = await run(await narrowCheck(check, snapshot(files), [good]))
      assert.equal(part.verdict, "pass", part.output)
      assert.deepEqual(
        part.report.tests,
        whole.report.tests.filter(({ status }) => status === "passed"),
      )
    })
  }

  it("takes pytest's exit code 5 as a run with no tests", async function () {
    requireTool(this, "pytest")
    const result = await (await discovered({ "test_a.py": "import pytest" })).run()
    assert.deepEqual([result.verdict, result.report.counts], ["pass", { passed: 0, failed: 0, skipped: 0 }])
    assert.equal(
      (await (await discovered({ "test_a.py": "import os\ndef test_a(): os._exit(5)" })).run()).verdict,
      "fail",
    )
  })

  it("uses the real root's virtual environment, and is unknown when pytest is not in it", async function () {
    requireTool(this, "python3")
    const dependenciesRoot = tempDir()
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: dependenciesRoot })
    const { check, run } = await discovered({ "api/pytest.ini": "", "api/test_a.py": "" })
    const result = await run(check, { dependenciesRoot })
    assert.equal(result.verdict, "unknown")
    assert.ok(result.reason.startsWith(`pytest is not installed for ${dependenciesRoot}`), result.reason)
  })

  it("compiles Python without writing to the tree or judging a virtual environment", async function () {
    requireTool(this, "python3")
    const files = { "setup.py": "", ".venv/a.py": "(", "myenv/lib/site-packages/a.py": "(" }
    const { root, run } = await discovered(files)
    assert.equal((await run()).verdict, "pass")
    assert.deepEqual(readdirSync(root).sort(), [".venv", "myenv", "setup.py"])
    assert.equal((await (await discovered({ ...files, "pkg/a.py": "(" })).run()).verdict, "fail")
  })

  it("tells a failing Make target from one whose tool is missing", async function () {
    requireTool(this, "make")
    assert.equal((await (await discovered({ Makefile: "test:\n\tfalse" })).run()).verdict, "fail")
    assert.equal((await (await discovered({ Makefile: "test:\n\tno-such-tool" })).run()).verdict, "unknown")
  })
})
