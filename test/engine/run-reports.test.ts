import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import which from "which"
import { readJUnit } from "../../src/core/checks/reports"
import { runCheck } from "../../src/core/checks/run"
import { whyItFailed } from "../../src/core/evidence/wording"
import { makeProject } from "../support/project"
import { atWork, testOfTotal, TIDIED, total } from "../support/at-work"
import { requireTool } from "../support/tools"
import { outline, read } from "../unit/reports/recordings"

const env = { ...process.env, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" }
const configured = (line, junit = undefined) => {
  const [command, ...args] = line.split(" ")
  return { id: "a", command, args, dir: ".", ecosystem: "configured", runsTests: true, junit }
}
const run = (files, check) => runCheck(check, { root: makeProject(files, { git: false }).root, env, timeoutMs: 50_000 })

const entry = (name, inner = "") => `<testcase classname="shop.ShopTest" name="${name}">${inner}</testcase>`
const suite = (...entries) => `<testsuite name="shop">${entries.join("")}</testsuite>`
const FAILURE = '<failure message="no"/>'
const readSuite = (exitedWithZero, ...entries) =>
  readJUnit([suite(...entries)], { root: "/project", dir: "." }, exitedWithZero)
/** A runner that writes `report.txt` as its report. */
const COPIES = {
  "run.cjs": 'require("fs").copyFileSync("report.txt", "junit.xml"); process.exitCode = process.argv[2]',
}

describe("a test that is run again", () => {
  it("is verified, with a note that names it", async () => {
    const shop = await atWork({
      ...COPIES,
      ".gitignore": "junit.xml\n",
      ".parallax/config.json": { checks: [{ command: "node run.cjs 0", junit: "junit.xml" }] },
      "report.txt": suite(entry("pays", FAILURE), entry("pays")),
      "src/shop.js": total(),
    })
    await shop.expect("verified", { "src/shop.js": TIDIED }, /Flaky: "ShopTest > pays" failed, and passed/)
  })

  it("is also known by the marks of Surefire and of pytest's reruns", () => {
    const surefire = readSuite(true, entry("pays", '<flakyFailure message="no"/>'))
    const pytest = read(
      "=== test session starts ===\ncollected 1 item\n\nt.py::pays RERUN  [100%]\nt.py::pays PASSED  [100%]\n\n=== 1 passed, 1 rerun in 0.05s ===\n",
    )
    for (const { report } of [surefire, pytest])
      assert.deepEqual(
        report.tests.map(({ status, isFlaky }) => [status, isFlaky]),
        [["passed", true]],
      )
  })

  it("is not made of a failure and another test of the same name", () => {
    for (const reading of [
      readSuite(false, entry("pays", FAILURE), entry("pays")),
      readSuite(true, entry("pays"), entry("pays", FAILURE)),
      readSuite(true, entry("[1] 5", FAILURE), entry("[1] 5")),
    ])
      assert.equal(outline(reading).run, "junit 1/1/0")
  })
})

describe("a JUnit report that cannot be read", () => {
  const WHOLE = suite(entry("pays"))

  it("makes a pass inconclusive, and says why", async () => {
    for (const [report, why] of [
      [WHOLE.slice(0, -20), /junit\.xml cannot be read: it is cut off/],
      ["", /junit\.xml cannot be read: it is empty/],
      ['{ "tests": [] }', /is not JUnit XML/],
      [WHOLE.padEnd(65 * 2 ** 20), /is over 64 MB/],
    ]) {
      const { verdict, reason } = await run(
        { ...COPIES, "report.txt": report },
        configured("node run.cjs 0", "junit.xml"),
      )
      assert.equal(verdict, "unknown")
      assert.match(reason, why)
    }
    const stale = await run({ "junit.xml": WHOLE }, configured("node -v", "junit.xml"))
    assert.match(stale.reason, /wrote no JUnit report at junit\.xml/)
  })

  it("leaves a failure a failure, and is named beside it", async () => {
    const { verdict, failures } = await run({ ...COPIES, "report.txt": "<" }, configured("node run.cjs 1", "junit.xml"))
    assert.deepEqual([verdict, /cannot be read/.test(failures[0].message)], ["fail", true])
  })

  it("is not one in UTF-16, or other XML in its folder", async () => {
    const files = {
      "run.cjs": `${COPIES["run.cjs"]}; require("fs").writeFileSync("coverage.xml", "<coverage>")`,
      "report.txt": Buffer.from(`\uFEFF${WHOLE}`, "utf16le"),
    }
    const result = await run(files, configured("node run.cjs 0", "."))
    assert.deepEqual([result.verdict, outline(result).run], ["pass", "junit 1/0/0"])
  })
})

describe("a check that misses its coverage floor", () => {
  it("gives that as the cause, and not a count of no failures", async () => {
    const floor = "Error: 50.00% line coverage does not meet threshold of 90%."
    const files = {
      "run.sh": `node --test --test-reporter=tap\ncat last.txt\nexit 1\n`,
      "src/shop.js": total(),
      "test/shop.test.js": testOfTotal(),
    }
    const why = async (last) => whyItFailed(await run({ ...files, "last.txt": last }, configured("sh run.sh")))
    assert.equal(await why(`# ${floor}\nDone\n`), "50.00% line coverage does not meet threshold of 90%")
    assert.equal(await why("too few lines\n"), "too few lines")
    for (const line of [
      'Jest: "global" coverage threshold for lines (90%) not met: 50%',
      "ERROR: Coverage for lines (50%) does not meet global threshold (90%)",
      "FAIL Required test coverage of 99% not reached. Total coverage: 64.00%",
      "Coverage failure: total of 64 is less than fail-under=99",
    ])
      assert.ok(line.endsWith(await why(`${line}\nDone\n`)), line)
  })
})

describe("pytest's failures beside a test's own outcome", () => {
  before(function () {
    requireTool(this, "pytest")
  })

  it("counts a broken teardown as new in a test that is skipped or failed already, beside a known failure", async () => {
    const shop = await atWork(
      {
        ".gitignore": "junit.xml\n",
        ".parallax/config.json": { checks: [{ command: "python -m pytest --junitxml=junit.xml", junit: "junit.xml" }] },
        "shop.py": "def close(): pass\n",
        "test_shop.py": `import pytest, shop
@pytest.fixture
def till():
    yield
    shop.close()
def test_known(): assert False
def test_worse(till): assert False
def test_later(till): pytest.skip()
`,
      },
      { env },
    )
    await shop.expect("failed", { "shop.py": "def close(): raise OSError()\n" }, /test_later/)
    assert.deepEqual((await shop.trace()).receipts.at(-1).failing, {
      old: ["test_known"],
      new: ["test_worse", "test_later"],
    })
  })

  it("fails the test of a failed subtest, and counts each test once", async function () {
    const versionOf = (program) => execFileSync(program, ["--version"], { encoding: "utf8", env })
    const pytest = which.sync("pytest", { all: true }).find((program) => /pytest (9|\d\d)\./.test(versionOf(program)))
    if (!pytest) {
      assert.ok(!process.env.CI, "CI needs pytest 9")
      this.skip()
    }
    const code = `import unittest
class T(unittest.TestCase):
    def test_rows(self):
        for row in range(3):
            with self.subTest(row=row): self.assertEqual(row, 0)
    def test_fine(self):
        with self.subTest("a"): pass
        with self.subTest("b"): self.skipTest("later")
def test_fixture(subtests):
    with subtests.test("only"): assert False
`
    const result = outline(await run({ "test_a.py": code }, { ...configured("pytest -v -rA"), command: pytest }))
    assert.equal(result.run, "pytest 1/2/0")
    assert.deepEqual(result.tests.sort(), ["+ T > test_fine", "x T > test_rows", "x test_fixture"])
    assert.ok(result.failures.includes("T > test_rows @ test_a.py:5"), result.failures.join())
  })
})
