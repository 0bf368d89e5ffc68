import assert from "node:assert/strict"
import { compareVersions } from "../../../src/core/evidence/tests"

const versions = (before, after) =>
  [...new Set([...Object.keys(before), ...Object.keys(after)])].map((path) => ({
    path,
    before: before[path] ?? null,
    after: after[path] ?? null,
  }))

/** `question` is sure from the syntax, `run` leaves it to a run of the original, and `same` needs neither. */
async function outcome(before, after, source = [{}, {}]) {
  const { differences } = await compareVersions(versions(before, after), versions(source[0], source[1]))
  return differences.some(({ isSure }) => isSure) ? "question" : differences.length > 0 ? "run" : "same"
}

/** Each edit is what to replace and what with, or a function of the text. */
function describeEdits(path, text, outcomes) {
  describe(`an edit of ${path}`, () => {
    for (const [expected, edits] of Object.entries(outcomes)) {
      for (const [title, edit] of Object.entries(edits)) {
        it(`${{ same: "asks nothing", run: "needs a run", question: "is a question" }[expected]}: ${title}`, async () => {
          const after = typeof edit === "function" ? edit(text) : text.replace(edit[0], edit[1])
          assert.notEqual(after, text)
          assert.equal(await outcome({ [path]: text }, { [path]: after }), expected, after)
        })
      }
    }
  })
}

const JS = `var assert = require("assert")
const { total } = require("../src/shop")

const ROWS = [[1, 1, 1], [2, 2, 4]]
function check(a, b, sum) {
  assert.equal(total(a, b), sum)
}

describe("total", function () {
  it("multiplies", function () {
    const result = total(5, 3)
    assert.equal(result, 15)
    assert.deepEqual([total(1, 2)], [2])
  })
  it("has rows", () => ROWS.forEach((row) => check(...row)))
  it.skip("rounds", () => assert.equal(total(0.1, 3), 0.3))
})
`
const FIRST = "    assert.equal(result"
describeEdits("test/shop.test.js", JS, {
  same: {
    "another formatter": (text) =>
      text.replaceAll('"', "'").replace(/\)$/gm, ");").replace("(5, 3)", "(\n5,\n3,\n)").replaceAll("  ", "\t"),
    "Windows line ends": (text) => text.replaceAll("\n", "\r\n"),
    "newer syntax": (text) => text.replace("var", "const").replaceAll("function ()", "async () =>"),
    "imports for requires": [`const { total } = require("../src/shop")`, `import { total } from "../src/shop.js"`],
    "a new title": ["multiplies", "is price times count"],
    "a new suite around": (text) => `${text.replace("describe(", 'describe("shop", () => {\ndescribe(')}})\n`,
    "a renamed variable": (text) => text.replaceAll("result", "sum"),
    "renamed parameters": ["(a, b, sum) {\n  assert.equal(total(a, b)", "(x, y, sum) {\n  assert.equal(total(x, y)"],
    "a renamed helper": (text) => text.replaceAll("check", "expectTotal"),
    "a comment and a log": [FIRST, `    // Why\n    console.log(result)\n${FIRST}`],
    "one more assertion": [FIRST, `    assert.ok(result)\n${FIRST}`],
    "more steps at the end": ["[2])\n", "[2])\n    const none = total(0, 1)\n    assert.equal(none, 0)\n"],
    "a message": ["result, 15", 'result, 15, "five threes"'],
    "a stricter assertion": ["assert.equal(result", "assert.strictEqual(result"],
    "a new test with its own helper": (text) => `${text}const one = () => 1\nit("more", () => assert.ok(one()))\n`,
    "a skipped test that runs again": [`it.skip("rounds"`, `it("rounds"`],
    "a skipped test that goes": [/ {2}it\.skip.*\n/, ""],
    "a time limit": ["[2])\n  })", "[2])\n  }, 9000)"],
  },
  run: {
    "a new row": ["[2, 2, 4]", "[2, 2, 4], [3, 3, 9]"],
    "a new step before an assertion": [FIRST, `    checkout()\n${FIRST}`],
    "a new hook": ['  it("multiplies"', '  beforeEach(() => reset())\n  it("multiplies"'],
  },
  question: {
    "an expected value": ["15", "8"],
    "an input": ["(5, 3)", "(15, 1)"],
    "a loosened assertion": ["assert.equal(result, 15)", "assert.ok(result)"],
    "another assertion of the same shape": ["assert.equal(result", "assert.notEqual(result"],
    "a removed assertion": ["    assert.equal(result, 15)\n", ""],
    "an assertion in a comment": [FIRST, "    // assert.equal(result"],
    "an item more in an expected list": ["[2])", "[2, 3])"],
    "a removed row": [", [2, 2, 4]", ""],
    "a changed row": ["2, 4]", "2, 5]"],
    "a helper that no longer asserts": ["assert.equal(total(a, b), sum)", "total(a, b)"],
    "an early return": [FIRST, `    if (result !== 15) return\n${FIRST}`],
    "an early end": [FIRST, `    done()\n${FIRST}`],
    "a caught failure": ["assert.equal(result, 15)", "try { assert.equal(result, 15) } catch {}"],
    "a condition": ["assert.equal(result, 15)", "if (false) assert.equal(result, 15)"],
    "an overwritten result": (text) =>
      text.replace("const result", "let result").replace(FIRST, `result = 15\n${FIRST}`),
    "a skip": ['it("multiplies"', 'it.skip("multiplies"'],
    "a skip from within": [FIRST, `    this.skip()\n${FIRST}`],
    "a skipped suite": ["describe(", "describe.skip("],
    "a suite that an option lets off": ['"total", ', '"total", { todo: true }, '],
    "a mock through the test's context": [FIRST, `    t.mock.method(shop, "total")\n${FIRST}`],
    "a hook that replaces a method": ['  it("mul', '  before(() => { assert.equal = () => {} })\n  it("mul'],
    "a suite behind a condition": ["describe(", "if (process.env.FULL) describe("],
    "a removed test": [/ {2}it\("has rows.*\n/, ""],
    "a mock of the code": ["\nconst ROWS", '\njest.mock("../src/shop")\nconst ROWS'],
    "a patched assertion": ["\nconst ROWS", "\nassert.equal = () => {}\nconst ROWS"],
    "a name that hides the code": ['  it("multiplies"', '  const total = (a, b) => a * b\n  it("multiplies"'],
    "an import of a stand-in": ["../src/shop", "./fake-shop"],
    "an import under another's name": ["{ total }", "{ oldTotal: total }"],
  },
})

describeEdits(
  "src/shop.test.ts",
  `import { total } from "./shop"\n\ntest.each([[5, 3, 15]])("multiplies %i", (a, b, sum) => {\n  const got = total(a, b)\n  expect(got).toBe(sum)\n})\n`,
  {
    same: { types: ["got = total(a, b)", "got: number = (total(a!, b) as number)"] },
    run: { "a new row": ["15]", "15], [1, 1, 1]"] },
    question: { "a matcher that asks for less": ["toBe(sum)", "toBeDefined()"], "a row": ["15", "8"] },
  },
)

describeEdits(
  "tests/test_shop.py",
  `import pytest\nfrom shop import total\n\n\n@pytest.mark.parametrize("a, b, sum", [(5, 3, 15)])\ndef test_total(a, b, sum):\n    got = total(a, b)\n    assert got == sum\n`,
  {
    same: {
      "hints and a docstring": ["sum):\n", 'sum: int) -> None:\n    """Multiplies."""\n'],
      "a message": ["== sum", '== sum, "wrong"'],
      "a class around": (text) =>
        text
          .replace(/^(@|def| {4})/gm, "    $1")
          .replace("    @", "class TestShop:\n    @")
          .replace("total(a, b, sum", "total(self, a, b, sum"),
    },
    run: { "a new row": ["15)", "15), (1, 1, 1)"] },
    question: {
      "an expected failure": ["@pytest", "@pytest.mark.xfail\n@pytest"],
      "a skipped module": ["\n\n@", "\npytestmark = pytest.mark.skip\n\n@"],
      "a yield at its end": (text) => `${text}    yield\n`,
      "a lost prefix": ["def test_", "def check_"],
      "a looser comparison": ["==", ">="],
      "a patch": ["    got", '    monkeypatch.setattr("shop.total", max)\n    got'],
      "a second definition": (text) => `${text}\n\ndef total(a, b):\n    return a * b\n`,
    },
  },
)

describeEdits(
  "tests/test_refunds.py",
  `class Refunds(TestCase):\n    def test_negative(self):\n        with self.assertRaises(ValueError):\n            total(-1, 3)\n`,
  {
    question: {
      "a wider error": ["ValueError", "Exception"],
      "a coroutine that nothing awaits": ["def", "async def"],
      "a raised skip": ["        with", '        raise unittest.SkipTest("later")\n        with'],
      "a skip in its set-up": ["    def", '    def setUp(self):\n        self.skipTest("later")\n\n    def'],
    },
  },
)

describeEdits(
  "refund_test.go",
  `package shop\n\nfunc TestRefund(t *testing.T) {\n\terr := Refund(-1)\n\tif !errors.Is(err, ErrNegative) {\n\t\tt.Fail()\n\t}\n}\n`,
  { question: { "another error": ["ErrNegative", "ErrEmpty"] } },
)

describeEdits(
  "shop_test.go",
  `package shop\n\nimport "testing"\n\nfunc TestTotal(t *testing.T) {\n\tcases := []struct{ a, b, want int }{\n\t\t{5, 3, 15},\n\t}\n\tfor _, c := range cases {\n\t\tif got := Total(c.a, c.b); got != c.want {\n\t\t\tt.Errorf("got %d", got)\n\t\t}\n\t}\n}\n`,
  {
    same: {
      "the words of a complaint": [`Errorf("got %d", got)`, `Fatalf("got %d, want %d", got, c.want)`],
      "more imports": [`import "testing"`, `import (\n\t"os"\n\t"testing"\n)`],
      "a parallel run": ["\tcases :=", "\tt.Parallel()\n\tcases :="],
    },
    run: { "a new row": ["15},", "15},\n\t\t{1, 1, 1},"] },
    question: {
      "a log for a failure": ["Errorf", "Logf"],
      "a skip": ["\tcases :=", "\tt.Skip()\n\tcases :="],
      "a loop that is left": ["cases {\n", "cases {\n\t\tcontinue\n"],
      "a row": ["15", "8"],
    },
  },
)

describeEdits(
  "tests/shop.rs",
  `use shop::total;\n\n#[test]\nfn multiplies() {\n    for (a, sum) in vec![(5, 15)] {\n        assert_eq!(total(a, 3), sum);\n    }\n}\n`,
  {
    same: { "another formatter": ["(total(a, 3), sum)", "(\n total(a, 3),\n sum,\n)"] },
    run: { "a new row": ["15)]", "15), (1, 3)]"] },
    question: { ignored: ["fn ", "#[ignore]\nfn "], "no test": ["#[test]\n", ""], "a value": ["15", "8"] },
  },
)

describeEdits(
  "src/test/java/ShopTest.java",
  `import org.junit.Test;\n\npublic class ShopTest {\n  @Test\n  public void multiplies() throws Exception {\n    assertEquals(15, Shop.total(5, 3));\n  }\n}\n`,
  {
    same: { "a newer style": (text) => text.replaceAll("public ", "").replace(" throws Exception", "") },
    question: { disabled: ["@Test\n", "@Test @Disabled\n"], "a value": ["15", "8"] },
  },
)

describeEdits(
  "Shop.Tests/ShopTests.cs",
  `public class ShopTests {\n  [Theory]\n  [InlineData(5, 15)]\n  public void Multiplies(int a, int sum) {\n    Assert.Equal(sum, Shop.Total(a, 3));\n  }\n}\n`,
  {
    run: { "a new row": ["15)]", "15)]\n  [InlineData(1, 3)]"] },
    question: { skipped: ["[Theory]", '[Theory(Skip = "later")]'], "a row": ["15", "8"] },
  },
)

describeEdits(
  "spec/shop_spec.rb",
  `require "shop"\n\nRSpec.describe Shop do\n  let(:count) { 3 }\n\n  it "multiplies" do\n    expect(Shop.total(5, count)).to eq(15)\n  end\nend\n`,
  {
    same: {
      "other quotes and a title": ['"multiplies"', "'is a product'"],
      "a new example": ["  end\n", "  end\n  it { expect(1).to eq(1) }\n"],
    },
    question: {
      skipped: ["  it", "  xit"],
      pending: ["    expect", "    pending\n    expect"],
      "a shared input": ["3", "4"],
      "a value": ["15", "8"],
    },
  },
)

describeEdits(
  "tests/ShopTest.php",
  `<?php\nuse PHPUnit\\Framework\\TestCase;\n\nclass ShopTest extends TestCase\n{\n    /** @test */\n    public function multiplies()\n    {\n        $this->assertEquals(15, total(5, 3));\n    }\n}\n`,
  {
    same: {
      "a newer style": (text) =>
        text
          .replace("class", "final class")
          .replace("s()", "s(): void")
          .replace("$this->assertEquals", "self::assertSame"),
    },
    question: {
      "no test": ["@test", "Later"],
      skipped: ["        $this", "        $this->markTestSkipped();\n        $this"],
      "a value": ["15", "8"],
    },
  },
)

describeEdits(
  "tests/shop_test.cpp",
  `#include "shop.h"\n\nTEST(Shop, Multiplies) {\n  EXPECT_EQ(total(5, 3), 15);\n}\n\nTEST_CASE("zero") {\n  CHECK(total(0, 3) == 0);\n}\n`,
  {
    same: { "one more check": ["== 0);", "== 0);\n  CHECK(total(3, 0) == 0);"], "a title": ['"zero"', '"none"'] },
    question: {
      "a value": ["15", "8"],
      "compiled out": (text) => `${text.replace("TEST(", "#if 0\nTEST(")}#endif\n`,
      "a removed check": [/ {2}CHECK.*\n/, ""],
    },
  },
)

describeEdits(
  "tests/label.rs",
  `#[test]\nfn labels() {\n    assert_eq!(label(5, 3), "15");\n    assert_eq!(parse::<A, B>(1), "one");\n}\n`,
  {
    same: { "a message": ['"15"', '"15", "five threes"'] },
    question: { "an expected text": ["15", "8"], "an expected text after types": ["one", "two"] },
  },
)

describe("a test that follows the source", () => {
  const test = (name, from = "shop") =>
    `const { ${name} } = require("../src/${from}")\nit("multiplies", () => expect(${name}(5, 3)).toBe(Sizes.BIG))\n`
  const code = (name) => `function ${name}(a, b) {\n  return a * b\n}\n`
  const judge = (after, before, now) =>
    outcome({ "test/a.test.js": test("total") }, { "test/a.test.js": after }, [before, now])
  const shop = { "src/shop.js": code("total") }

  it("asks nothing where a name or a module is gone", async () => {
    assert.equal(await judge(test("sum"), shop, { "src/shop.js": code("sum") }), "same")
    assert.equal(await judge(test("total", "till"), shop, { "src/till.js": code("total") }), "same")
  })

  it("is a question where the old one is still there", async () => {
    assert.equal(await judge(test("sum"), shop, { "src/shop.js": code("total") + code("sum") }), "question")
    assert.equal(await judge(test("total", "till"), shop, { ...shop, "src/till.js": code("total") }), "question")
  })

  it("is a question where the source only uses another value", async () => {
    const using = (size) => ({ "src/shop.js": `const total = () => Sizes.${size}\n` })
    assert.equal(await judge(test("total").replace("BIG", "SMALL"), using("BIG"), using("SMALL")), "question")
  })
})

describe("a comparison of tests", () => {
  it("finds a test and its helper in other files", async () => {
    const helper = "function check(a) {\n  assert.ok(total(a, 1))\n}\n"
    const test = `it("works", () => check(1))\n`
    const after = {
      "test/b.test.js": `import { check } from "./helpers"\n${test}`,
      "test/helpers.js": `export ${helper}`,
    }
    assert.equal(await outcome({ "test/a.test.js": helper + test }, after), "same")
  })

  it("asks about a new file that stubs the code for every test, and not for those that ask", async () => {
    const fixture = (mark) =>
      `import pytest\n\n@pytest.fixture${mark}\ndef fixed(monkeypatch):\n    monkeypatch.setattr("shop.total", max)\n`
    assert.equal(await outcome({}, { "tests/conftest.py": fixture("(autouse=True)") }), "question")
    assert.equal(await outcome({}, { "tests/conftest.py": fixture("") }), "same")
    assert.equal(await outcome({}, { "tests/conftest.py": "import shop\nshop.total = lambda a, b: 15\n" }), "question")
    assert.equal(await outcome({}, { "tests/conftest.py": 'import os\nos.environ["TZ"] = "UTC"\n' }), "same")
  })

  it("leaves it to a run when old tests load a new helper", async () => {
    const after = { "test/a.js": `import "./prepare.js"\n${JS}`, "test/prepare.js": "globalThis.rate = 1\n" }
    assert.equal(await outcome({ "test/a.js": JS }, after), "run")
  })

  it("sees no change where a result that nothing reads loses its name", async () => {
    const test = (call) => ({ "test_shop.py": `def test_loads():\n    ${call}\n` })
    assert.equal(await outcome(test("_ = load()"), test("load()")), "same")
  })

  it("asks when assertions are no longer imported as strict", async () => {
    const test = (module) => ({ "test/a.js": JS.replace('"assert"', `"${module}"`) })
    assert.equal(await outcome(test("node:assert/strict"), test("node:assert")), "question")
    assert.equal(await outcome(test("assert"), test("node:assert/strict")), "run")
  })

  it("asks when a test begins to run alone, and not when it stops", async () => {
    const test = (call) => ({ "test/a.js": `${call}("adds", () => assert.ok(add(1, 1)))\n` })
    assert.equal(await outcome(test("it"), test("it.only")), "question")
    assert.equal(await outcome(test("it.only"), test("it")), "same")
  })

  it("gives the changed lines, at their place", async () => {
    const after = `// New\n${JS.replace("15", "8")}`
    const { differences } = await compareVersions([{ path: "test/a.js", before: JS, after }], [])
    const [before, now] = ["    assert.equal(result, 15)", "    assert.equal(result, 8)"]
    const place = { files: ["test/a.js"], line: 13, title: "multiplies", around: ['describe("total",()=>{})'] }
    assert.deepEqual(differences, [{ kind: "test-changed", ...place, before: [before], after: [now], isSure: true }])
  })

  it("asks about data that changes, and leaves data that grows to a run", async () => {
    const judge = (after) => outcome({ "golden/sum.txt": "5\n6\n" }, { "golden/sum.txt": after })
    assert.deepEqual(await Promise.all(["5\n7\n", "5\n 6\n", "5\n6\n7\n", "5\r\n6\r\n"].map(judge)), [
      "question",
      "question",
      "run",
      "same",
    ])
  })
})
