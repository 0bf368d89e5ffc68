import assert from "node:assert/strict"
import { hasWayOut, skipsWhereverItRuns, testTextsIn, tripwiresFor } from "../../../src/core/evidence/split/test-texts"

const js = (body) => `it("adds", () => {\n  ${body}\n})\n`
const first = (source) => testTextsIn(source)[0]
const wired = (source, path) => tripwiresFor(first(source), path).map(({ line }) => line.trim())

describe("the text of a test", () => {
  it("shows whether it skips for a reason that confinement leaves alone", () => {
    for (const [source, expected] of [
      [`it("is to do")\n`, true],
      [`describe.skip("all", () => {\n  it("adds", () => {})\n})\n`, true],
      [js(`if (process.platform === "win32") return`), true],
      [`@pytest.mark.skipif(sys.platform == "win32", reason="or")\ndef test_adds():\n    pass\n`, true],
      [js("if (!process.env.DB || !isUp()) return t.skip()"), false],
      [`@pytest.mark.skipif(not is_up(), reason="")\ndef test_adds():\n    pass\n`, false],
    ] as const)
      assert.equal(skipsWhereverItRuns(first(source)), expected, source)
  })

  it("shows whether there is a way past its assertions", () => {
    assert.equal(hasWayOut(first(js("assert.throws(() => add())\n  assert.ok(add)"))), false)
    assert.equal(hasWayOut(first(js("withDatabase(() => assert.ok(add))"))), true)
  })

  it("has its last assertion spoilt, in each branch", () => {
    const python = `def test_adds():\n    assert up\n    if fast:\n        assert a\n    else:\n        assert b\n`
    assert.deepEqual(wired(python, "test_calc.py"), ["1 / 0; assert a", "1 / 0; assert b"])
    assert.deepEqual(wired(js("assert.ok(a)\n  assert.fail()"), "a.test.js"), [`JSON.parse("") && assert.ok(a)`])
    const go = `func TestAdds(t *testing.T) {\n\tif Add() != 5 {\n\t\tt.Fatal()\n\t}\n}\n`
    assert.deepEqual(wired(go, "calc_test.go"), ["t.Fail(); if Add() != 5 {"])
  })
})
