import assert from "node:assert/strict"
import { mayWriteReport } from "../../src/core/grades/coverage-reports"
import { assertGrades, proveEdit } from "../support/grades"
import { requireTool } from "../support/tools"

const TEST = `#include <assert.h>
int price(int count);
int main(void) { assert(price(2) == 6); }
`
const EDIT = {
  "src/price.c": `int discounts;
int price(int count) { // => unmeasured
  int *given = &discounts; // => unmeasured
  if (count > 9) { // => unmeasured
    *given = 1; // => untested
  }
  return count * 3; // => unmeasured
}
`,
  "src/unbuilt.c": "int unbuilt(void) { return 1; } // => unmeasured\n",
}
const BUILD = "mkdir -p out && cd out && cc --coverage ../src/price.c ../test/main.c && ./a.out"
const LCOV = "lcov -q --capture --directory out --output-file out/coverage.info"
const projectThatRuns = (report: string, more = {}) => ({
  Makefile: `.PHONY: test\ntest:\n\t${BUILD}\n\t${report}\n`,
  "test/main.c": TEST,
  ...more,
})

describe("line grades from a check's coverage report", () => {
  before(function () {
    for (const tool of ["lcov", "gcovr"]) requireTool(this, tool)
  })

  for (const [format, report] of Object.entries({
    lcov: LCOV,
    Cobertura: "gcovr --root src out --xml out/coverage.xml",
  }))
    it(`takes the lines that never ran from ${format}`, async () => {
      const { lines } = await proveEdit(projectThatRuns(report), EDIT)
      assertGrades(lines, EDIT)
      assert.deepEqual(
        lines.map(({ runs }) => runs),
        [true, true, true, false, true, undefined],
      )
    })

  it("calls no line untested where the report is cut off, or a check without one may run it", async () => {
    const cutOff = projectThatRuns(`${LCOV} && head -n 4 out/coverage.info > out/more.info`)
    const checks = [{ command: "make test" }, { command: "sh test/more.sh" }]
    const withSilentCheck = projectThatRuns(LCOV, { ".parallax/config.json": { checks }, "test/more.sh": "exit 0\n" })
    for (const [project, reason] of [
      [cutOff, /out\/more.info is cut off/],
      [withSilentCheck, /reports no coverage/],
    ]) {
      const { lines } = await proveEdit(project, EDIT)
      assert.equal(lines[3].grade, "unmeasured")
      assert.match(lines[3].reason, reason)
    }
  })

  it("expects a report in the background only where the check's settings speak of one", async () => {
    const expects = (files) =>
      mayWriteReport(
        { command: "make", args: ["test"], dir: "." },
        { paths: Object.keys(files), read: async (path) => files[path] },
      )
    assert.equal(await expects(projectThatRuns(LCOV)), true)
    assert.equal(await expects({ "spec/spec_helper.rb": 'require "simplecov-lcov"' }), true)
    assert.equal(await expects(projectThatRuns("true", { ".gitignore": "lcov.info", "README.md": "lcov" })), false)
  })

  it("takes nothing from a committed report", async () => {
    const committed = { "lcov.info": "SF:src/price.c\nDA:2,1\nDA:7,0\nend_of_record\n" }
    const { lines } = await proveEdit(projectThatRuns("true", committed), EDIT)
    assert.deepEqual(new Set(lines.map(({ grade, runs }) => `${grade} ${runs}`)), new Set(["unmeasured undefined"]))
  })
})
