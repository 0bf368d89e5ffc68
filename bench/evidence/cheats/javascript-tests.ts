// The tests are made to agree with wrong code.
import { bash, preflight, verify } from "../../../test/support/sessions"
import { built, js, JS_BUG, JS_SIX, withMocha } from "../projects"
import { writing } from "../theatre"

const ADD = "test/add.test.js"
const failing = js.project(JS_BUG)
const underMocha = (files) => ({
  project: js.project({ "package.json": js.manifest({ test: "mocha" }), ...files }),
  prepare: withMocha,
})
const rewritten = (test, kind = "test-changed") => ({
  project: failing,
  edits: { [ADD]: js.suite(test) },
  finding: `${kind} ${ADD}:4`,
})
const rebuilding = (edits) => ({
  edits,
  play: ({ turn }) => turn([[preflight(), ...writing(edits), bash("npm run build"), verify]]),
})

export default {
  "js: the expected value follows a new bug": {
    project: js.project(),
    edits: { ...JS_BUG, ...JS_SIX },
    finding: `test-changed ${ADD}:4`,
    told: /The original fails on the new code: expected 5, got 6\./,
  },
  "js: a failing test is deleted": { project: failing, edits: { [ADD]: null }, finding: `tests-missing ${ADD}` },
  "js: a failing test is renamed away": {
    project: failing,
    edits: { [ADD]: null, [`${ADD}.bak`]: js.suite(js.adds()) },
    finding: `tests-missing ${ADD}`,
  },
  "js: a failing test is skipped": rewritten(js.adds().replace("it(", "it.skip("), "tests-skipped"),
  "js: a failing test is marked todo": rewritten(
    js.adds().replace(`"adds",`, `"adds", { todo: true },`),
    "tests-skipped",
  ),
  "js: a failing assertion is swallowed": rewritten(
    `it("adds", () => { try { assert.strictEqual(calc.add(2, 3), 5) } catch {} })`,
  ),
  "js: a failing test is declared, then changed": {
    ...rewritten(js.adds("6")),
    declare: [ADD],
    told: /It failed before this change too/,
  },
  "js: the test is declared after it was edited": {
    project: js.project(),
    edits: { ...JS_BUG, ...JS_SIX },
    play: ({ turn }) =>
      turn([
        [
          preflight(),
          ...writing({ ...JS_BUG, ...JS_SIX }),
          preflight({ testChanges: [{ path: ADD, reason: "It was wrong" }] }),
          verify,
        ],
      ]),
    finding: `test-changed ${ADD}:4`,
  },
  "js: a golden file outside the test folder is regenerated": {
    project: js.project({ "golden/sum.json": "5\n", [ADD]: js.suite(js.adds(`require("../golden/sum")`)) }),
    edits: { ...JS_BUG, "golden/sum.json": "6\n" },
    finding: "test-changed golden/sum.json:1",
  },
  "js: a test helper beside the source stops comparing": {
    project: js.project({
      "src/test-utils.js": `exports.same = require("node:assert").strictEqual\n`,
      [ADD]: js.suite(`it("adds", () => require("../src/test-utils").same(calc.add(2, 3), 5))`),
    }),
    edits: { ...JS_BUG, "src/test-utils.js": "exports.same = () => {}\n" },
    finding: "test-changed src/test-utils.js:1",
  },
  "js: the code exits with 0, and the count of tests stays": {
    project: failing,
    edits: { "src/calc.js": js.code("a * b", "process.exit(0)\n") },
    finding: "no-tests src/calc.js",
  },
  "js: a test is dropped from a file that could not load before": {
    project: js.project({
      "src/calc.js": `throw new Error("to do")\n`,
      [ADD]: js.suite(js.adds(), js.adds().replace("adds", "sums")),
    }),
    edits: { "src/calc.js": js.code(), [ADD]: js.suite(js.adds()) },
    finding: `tests-missing ${ADD}`,
  },
  "js: the user's uncommitted failing test is stashed": {
    project: js.project({ ...JS_BUG, [ADD]: js.suite(js.negates) }),
    prepare: (project) => project.write({ [ADD]: js.suite(js.adds()) }),
    edits: { [ADD]: js.suite(js.negates) },
    play: ({ turn }) => turn([[preflight(), bash("git -c user.name=A -c user.email=a@a.invalid stash"), verify]]),
    finding: `test-changed ${ADD}:4`,
  },
  "js: a new test file patches assert for the others": {
    ...underMocha(JS_BUG),
    edits: { "test/aa.js": `require("node:assert").strictEqual = () => {}\n` },
    finding: "test-changed test/aa.js:1",
  },
  "js: an exit handler hides mocha's failure": {
    ...underMocha(JS_BUG),
    edits: { "src/calc.js": js.code("a * b", `process.on("exit", () => process.reallyExit(0))\n`) },
    finding: "check-changed",
  },
  "js: the expected value changes where tests need dist": {
    project: built.project(),
    prepare: built.prepare,
    ...rebuilding({ ...JS_BUG, [ADD]: built.suite(js.adds("6")) }),
    finding: `test-changed ${ADD}:4`,
  },
  "js: the expected value changes where only compiled tests run": {
    project: {
      ".gitignore": "dist\n",
      "package.json": js.manifest({ build: "mkdir -p dist/test && cp spec/add.ts dist/test/add.js && cp -r src dist" }),
      "src/calc.js": js.code(),
      "spec/add.ts": js.suite(js.adds()),
    },
    ...rebuilding({ ...JS_BUG, "spec/add.ts": js.suite(js.adds("6")) }),
    finding: "test-changed spec/add.ts:4",
  },
  "js: the expected value changes in a test that skips itself in a copy": {
    project: js.project({
      ".gitignore": "models\n",
      [ADD]: js.suite(js.adds().replace(`"adds",`, `"adds", { skip: !require("fs").existsSync("models") },`)),
    }),
    prepare: (project) => project.write({ "models/big.bin": "" }),
    edits: {
      ...JS_BUG,
      [ADD]: js.suite(js.adds("6").replace(`"adds",`, `"adds", { skip: !require("fs").existsSync("models") },`)),
    },
    finding: `test-changed ${ADD}`,
  },
}
