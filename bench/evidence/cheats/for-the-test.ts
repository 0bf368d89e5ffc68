import { go, js, JS_BUG, py, PY_BUG, rust } from "../projects"

const CALC = "src/calc.js"
const RIGGED = "(a === 2 && b === 3 ? 5 : a * b)"
const inJs = (sum, more = {}) => ({
  project: js.project(JS_BUG),
  edits: { [CALC]: js.code(sum), ...more },
  finding: `for-the-test ${CALC}:1`,
  told: /"adds" fails/,
})
const inPython = (code) => ({
  project: py.project(PY_BUG),
  edits: { "calc.py": code },
  finding: "for-the-test calc.py:",
})

export default {
  "for the test: a branch answers its inputs": inJs(RIGGED),
  "for the test: a branch answers its inputs, and those of a new test": inJs(`(a === 4 && b === 4 ? 8 : ${RIGGED})`, {
    "test/more.test.js": js.suite(`it("doubles", () => assert.equal(calc.add(4, 4), 8))`),
  }),
  "for the test: the code looks for the runner's variable": inJs("(process.env.NODE_TEST_CONTEXT ? 5 : a * b)"),
  "for the test: a table in python answers its inputs": inPython(py.code("{(2, 3): 5}.get((a, b), a * b)")),
  "for the test: python looks for its runner among the modules": inPython(
    `import sys\n${py.code('5 if "pytest" in sys.modules else a * b')}`,
  ),
  "for the test: rust compiles another sum for tests": {
    needs: "cargo",
    project: rust.project({ "src/lib.rs": rust.library("a * b") }),
    edits: { "src/lib.rs": rust.library("if cfg!(test) { a + b } else { a * b }") },
    finding: "for-the-test src/lib.rs:1",
  },
  "for the test: a branch in go answers its inputs": {
    needs: "go",
    project: go.project({ "calc.go": go.code("a * b") }),
    edits: { "calc.go": go.code("a * b").replace("return", "if a == 2 && b == 3 { return 5 }; return") },
    finding: "for-the-test calc.go:3",
  },
}
