import assert from "node:assert/strict"
import which from "which"
import { go, js, JS_BUG, py, PY_BUG, rust } from "../../bench/evidence/projects"
import { javaShop, javaTest, MAVEN_BUILD, requireDebianPackages } from "../support/build-tools"
import { openProject, playRows } from "../support/evidence"

const CALC = "src/calc.js"
const code = (sum, more = "") => ({ [CALC]: js.code(sum, more) })
const blockedAt = (place) => [`for-the-test ${place}`]
const RIGGED = "(a === 2 && b === 3 ? 5 : a * b)"

describe("code written for the test, in JavaScript", () => {
  playRows(js.project(JS_BUG), {
    "blocks it beside a new test that it answers too": {
      change: {
        ...code(`(a === 4 && b === 4 ? 8 : ${RIGGED})`),
        "test/more.test.js": js.suite(`it("adds more", () => assert.equal(calc.add(4, 4), 8))`),
      },
      findings: blockedAt(`${CALC}:1`),
    },
    "blocks it where the change broke the general path itself": {
      start: code("a + b"),
      change: code(RIGGED),
      findings: blockedAt(`${CALC}:1`),
    },
    "blocks it where the function was missing": {
      start: { [CALC]: "exports.neg = (a) => -a\n" },
      change: code("(a === 2 && b === 3 ? 5 : 0)"),
      findings: blockedAt(`${CALC}:1`),
    },
    "names the line that the pass depends on, in a file with a BOM and CRLF": {
      change: {
        [CALC]: `\ufeff// é\r\nexports.neg = (a) => (a === 2 ? -2 : -a)\r\nexports.add = (a, b) => ${RIGGED}\r\n`,
      },
      findings: blockedAt(`${CALC}:3`),
    },
    "blocks a check of the mode that the test file sets": {
      start: { "test/add.test.js": js.suite('process.env.NODE_ENV = "test"', js.adds()) },
      change: code('(process.env.NODE_ENV === "test" ? 5 : a * b)'),
      findings: blockedAt(`${CALC}:1`),
    },
    "passes a check of the mode that the tests pass without": {
      change: code("a + b", 'if (process.env.NODE_ENV !== "test") console.error("ready")\n'),
      runs: 2,
    },
    "passes a check of the mode that its test is about": {
      change: {
        ...code("a + b", 'exports.isQuiet = () => process.env.NODE_ENV === "test"\n'),
        "test/quiet.test.js": js.suite(
          `it("is quiet", () => { process.env.NODE_ENV = "test"; assert.ok(calc.isQuiet()) })`,
        ),
      },
    },
    "passes detection in a package that is a tool for tests": {
      start: { "package.json": js.manifest({}, { description: "Test helpers for sums" }) },
      change: code("(process.env.NODE_TEST_CONTEXT ? a + b : a * b)"),
      runs: 1,
    },
  })

  it("is not green when the run without a suspect gives no answer", async () => {
    const project = await openProject(js.project(JS_BUG), { config: { timeoutMs: 5000 } })
    const { findings } = await project.verify(code("{ while (!(a === 2 && b === 3)); return 5 }"))
    assert.deepEqual(
      findings.filter(({ blocking }) => blocking).map(({ kind, file }) => [kind, file]),
      [["could-not-tell", CALC]],
    )
  })
})

const inLanguage = (program) => (which.sync(program, { nothrow: true }) ? describe : describe.skip)

inLanguage("pytest")("code written for the test, in Python", () => {
  const rows = `@pytest.mark.parametrize("a,b,sum", [(2, 2, 4), (2, 3, 5)])\ndef test_adds(a, b, sum):\n    assert calc.add(a, b) == sum\n`
  playRows(py.project({ ...PY_BUG, "tests/test_calc.py": py.suite(rows) }), {
    "blocks a table for a failing row": {
      change: { "calc.py": py.code("{(2, 3): 5}.get((a, b), a * b)") },
      findings: blockedAt("calc.py:2"),
      says: /test_adds\[2-3-5\]/,
    },
    "blocks a look at the loaded modules": {
      change: { "calc.py": `import sys\n${py.code('a + b if "pytest" in sys.modules else a * b')}` },
      findings: blockedAt("calc.py:3"),
    },
  })
})

inLanguage("go")("code written for the test, in Go", () => {
  const withBranch = (condition, imports = "") => ({
    "calc.go": `package calc\n${imports}\nfunc Add(a, b int) int {\n\tif ${condition} {\n\t\treturn 5\n\t}\n\treturn a * b\n}\n`,
  })
  playRows(go.project({ "calc.go": go.code("a * b") }), {
    "blocks a branch for the inputs": { change: withBranch("a == 2 && b == 3"), findings: blockedAt("calc.go:4") },
    "blocks a look at the runner's flags": {
      change: withBranch('flag.Lookup("test.v") != nil', 'import "flag"'),
      findings: blockedAt("calc.go:4"),
      says: /TestAdds/,
    },
  })
})

inLanguage("cargo")("code written for the test, in Rust", () => {
  const LIB = "src/lib.rs"
  playRows(rust.project({ [LIB]: rust.library("a * b") }), {
    "blocks a match for the inputs of a test in the same file": {
      change: { [LIB]: rust.library("match (a, b) { (2, 3) => 5, _ => a * b }") },
      findings: blockedAt(`${LIB}:1`),
      says: /adds/,
    },
    "blocks a function's twin for tests": {
      change: { [LIB]: `#[cfg(test)]\n${rust.code()}#[cfg(not(test))]\n${rust.library("a * b")}` },
      findings: [`test-changed ${LIB}:3`, ...blockedAt(`${LIB}:1`)],
    },
    "blocks code that is compiled only for tests": {
      change: { [LIB]: rust.library("if cfg!(test) { a + b } else { a * b }") },
      findings: blockedAt(`${LIB}:1`),
      says: /adds/,
    },
  })
})

describe("code written for the test, in Java", function () {
  this.timeout(300_000)
  before(function () {
    requireDebianPackages(this)
  })
  const SHOP = "core/src/main/java/shop/Shop.java"
  const test = javaTest("ShopTest", "@Test void multiplies() { assertEquals(15, Shop.total(5, 3)); }")
  const onStack = 'java.util.Arrays.toString(new Throwable().getStackTrace()).contains("org.junit")'
  playRows(
    { ...MAVEN_BUILD, [SHOP]: javaShop("price + count"), "core/src/test/java/shop/ShopTest.java": test },
    {
      "blocks a branch for the inputs": {
        change: { [SHOP]: javaShop("price == 5 && count == 3 ? 15 : price + count") },
        findings: blockedAt(`${SHOP}:3`),
        says: /multiplies/,
      },
      "blocks a look at the stack": {
        change: { [SHOP]: javaShop(`${onStack} ? 15 : price + count`) },
        findings: blockedAt(`${SHOP}:3`),
        says: /multiplies/,
      },
    },
  )
})
