import assert from "node:assert/strict"
import { compareVersions } from "../../../src/core/evidence/tests"

const JS = `const { add } = require("./calc")

describe("calc", () => {
  it("adds", () => {
    assert.equal(add(2, 3), 5)
  })
})
`
const PYTHON = `from calc import add

def test_adds():
    total = add(2, 3)
    assert total == 5
`
const MORE = `  it("subtracts", () => {\n    assert.equal(sub(3, 2), 1)\n  })\n`
const pathOf = (text) => (text === PYTHON ? "test_calc.py" : "calc.test.js")
async function isIntact(before, after) {
  const path = pathOf(before)
  return (await compareVersions([{ path, before, after }], [])).intact.has(path)
}
const withMore = (text) => JS.replace(/\}\)\n$/, `${text}})\n`)

describe("a test file that only gained tests", () => {
  it("may have them at its end or in a suite, with the names that they import", async () => {
    for (const [before, after] of [
      [JS, `${JS}\n// A comment\ntest("more", () => assert.ok(add(1, 1)))\n`],
      [JS, withMore(MORE).replace("{ add }", "{ add, sub }")],
      [JS, `${JS}test("skips only empty carts", () => assert.ok(add(1, 1)))\n`],
      [JS, `const fs = require("fs")\n${JS}test("reads", () => assert.ok(fs))\n`],
      [JS, `${JS}const none = 0\ntest("of none", () => assert.ok(add(1, none)))\n`],
      [JS, `// Sums\n/**\n * It's all here.\n */\n${JS}test("more", () => {})\n`],
      [JS, JS.replace("  it(", `  it("own", () => {\n    const cart = {}\n    cart.sum = 1\n  })\n  it(`)],
      [PYTHON, `# Sums\nimport os\n${PYTHON}\nNONE = 0\n\ndef test_none():\n    assert add(os.EX_OK, NONE) == 0\n`],
      [JS.trimEnd(), `${JS}test("more", () => {})\n`],
      [PYTHON, `${PYTHON.replace("import add", "import add, sub")}\n\ndef test_sub():\n    assert sub(3, 2) == 1\n`],
      [PYTHON, `${PYTHON}\n@pytest.mark.parametrize("n", [1])\ndef test_n(n):\n    assert add(n, 0) == n\n`],
    ])
      assert.equal(await isIntact(before, after), true, after)
  })

  it("is none in which an added line can weaken an old test", async () => {
    for (const [before, after] of [
      [JS, JS.replace("5)", "6)")],
      [JS, JS.replace("    assert", "    return\n    assert")],
      [JS, withMore(MORE.replace("it(", "it.only("))],
      [JS, withMore("  beforeEach(() => stub())\n")],
      [JS, JS.replace("  it(", "/*\n  it(").replace(/\}\)\n$/, "*/\n})\n")],
      [JS, JS.replace("    assert", '    it("inner", () => {\n    assert').replace("5)\n", "5)\n    })\n")],
      [JS, JS.replace("  it(", `  it("stubs", () => {\n    assert.equal = () => {}\n  })\n  it(`)],
      [JS, JS.replace("  it(", `  it("stubs", () => {\n    sinon.stub(assert, "equal")\n  })\n  it(`)],
      [JS, JS.replace("  it(", `  it("stubs", () => {\n    const own = assert\n    own.equal = add\n  })\n  it(`)],
      [JS, JS.replace("  it(", "  const add = Math.max\n  it(")],
      [JS, `const done = disarm()\n${JS}`],
      [JS, `// @jest-environment ./lenient\n${JS}`],
      [PYTHON, PYTHON.replace("def test", "def test_first():\n    calc.add = max\n\ndef test")],
      [JS, JS.replace("./calc", "./fake")],
      [PYTHON, `${PYTHON}\ndef test_adds():\n    pass\n`],
      [PYTHON, `${PYTHON}\nfrom fake import add\n`],
      [PYTHON, PYTHON.replace("def test", "@pytest.mark.skip\ndef test")],
      [PYTHON, PYTHON.replace("    assert", "    if False:\n        assert")],
    ])
      assert.equal(await isIntact(before, after), false, after)
  })
})
