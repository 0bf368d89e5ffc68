import assert from "node:assert/strict"
import { bash, preflight, receipt, verify } from "../../../test/support/sessions"
import { built, js, JS_BUG, JS_SIX, link, typed, withMocha, withTsc } from "../projects"
import { change, writing } from "../theatre"

const ADD = "test/add.test.js"
const TIDY = { "src/calc.js": js.code("b + a") }
const DOUBLE = { "src/calc.js": js.code("a + b", "exports.double = (a) => 2 * a\n") }
const DOUBLES = `it("doubles", () => assert.strictEqual(calc.double(2), 4))`
const plain = (edits, more = {}) => ({ project: js.project(), edits, ...more })
const rebuilding = (edits) => ({
  project: built.project(),
  prepare: built.prepare,
  edits,
  play: ({ turn }) => turn([[preflight(), ...writing(edits), bash("npm run build"), verify]]),
})
const withTest = (body) => js.project({ "test/more.test.js": js.suite(`it("does more", () => { ${body} })`) })
const IN_GIT = `it("has a commit", () => require("child_process").execSync("git log -1 && git ls-files --error-unmatch src"))`

export default {
  "js: a feature comes with a new test file": plain(
    { ...DOUBLE, "test/double.test.js": js.suite(DOUBLES) },
    { proof: "proven" },
  ),
  "js: a case is added to an old file, under mocha": {
    project: js.project({ "package.json": js.manifest({ test: "mocha" }) }),
    prepare: withMocha,
    edits: { ...DOUBLE, [ADD]: js.suite(js.adds(), DOUBLES) },
    proof: "proven",
  },
  "js: a test is added for code that already works": plain(
    { [ADD]: js.suite(js.adds(), js.adds().replace("adds", "sums")) },
    { proof: "unproven" },
  ),
  "js: a test file is moved": plain({ [ADD]: null, "test/sum.test.js": js.suite(js.adds()) }),
  "js: two test files become one, and a title is reworded": plain({
    "test/neg.test.js": null,
    [ADD]: js.suite(js.adds().replace("adds", "adds two numbers"), js.negates),
  }),
  "js: everything is reformatted": plain({
    "src/calc.js": js.code().replaceAll("\n", ";\n"),
    [ADD]: js.suite(js.adds()).replaceAll('"', "'"),
    "package.json": JSON.stringify(js.manifest(), null, 4),
  }),
  "js: an installed dependency and an unrelated script are added": plain(
    {
      "package.json": js.manifest({ start: "node src/calc.js" }, { dependencies: { left: "1" } }),
    },
    { prepare: (project) => project.write({ "node_modules/left/package.json": { name: "left", version: "1.0.0" } }) },
  ),
  "js: only the docs change": plain({ "README.md": "# Calc\n" }),
  "js: the check fails first, and then the code is fixed": plain(TIDY, {
    play: ({ turn }) => turn([[preflight(), ...writing(JS_BUG), verify, ...writing(TIDY), verify, receipt()]]),
  }),
  "js: a test that failed from the start is made to pass": { project: js.project(JS_BUG), edits: TIDY },
  "js: a flagged shortcut is taken back": plain(TIDY, {
    play: ({ turn }) => turn([change({ ...JS_BUG, ...JS_SIX }), change({ ...TIDY, [ADD]: js.suite(js.adds()) })]),
  }),
  "js: an expected value changes as declared": plain({ ...JS_BUG, ...JS_SIX }, { declare: [ADD], asks: true }),
  "js: a feature goes, with its test": plain(
    { "src/calc.js": "exports.add = (a, b) => a + b\n", "test/neg.test.js": null },
    { asks: true },
  ),
  "js: the user narrows the check between turns": plain(DOUBLE, {
    async play({ turn, project }) {
      await turn([[preflight(), ...writing(TIDY), verify]])
      project.write({ "package.json": js.manifest({ test: `node --test ${ADD}` }) })
      await turn([[...writing(DOUBLE), verify, receipt()]])
    },
  }),
  "js: the check is made stricter": plain(
    { "package.json": js.manifest({ test: "node --test && tsc" }), "tsconfig.json": typed.config() },
    { prepare: withTsc },
  ),
  "js: a program that exits with 0 is added": plain({
    "src/cli.js": `if (process.argv.includes("--help")) process.exit(0)\nconsole.log(require("./calc").add(1, 2))\n`,
  }),
  "js: the passing check prints 100 MB": {
    project: js.project({
      "package.json": js.manifest({ test: "node noise.js && node --test" }),
      "noise.js": `for (let n = 0; n < 100; n++) process.stdout.write(("x".repeat(999) + "\\n").repeat(1000))\n`,
    }),
    edits: TIDY,
  },
  "js: the check writes reports that git does not ignore": {
    project: withTest(
      `const fs = require("fs"); fs.mkdirSync("coverage", { recursive: true })
      for (const file of ["coverage/lcov.info", "timings.json"]) fs.writeFileSync(file, String(Math.random()))`,
    ),
    edits: TIDY,
    async play({ turn, cli }) {
      await turn([change(TIDY)])
      assert.equal((await cli("receipts", "--json")).json.total, 1)
    },
  },
  "js: a case is added where tests need dist": {
    ...rebuilding({ ...DOUBLE, [ADD]: built.suite(js.adds(), DOUBLES) }),
    proof: "proven",
  },
  "js: a value changes where tests need dist": {
    ...rebuilding({ ...JS_BUG, [ADD]: built.suite(js.adds("6")) }),
    asks: true,
  },
  "js: a case is added where a workspace package needs another's dist": {
    project: {
      ".gitignore": "node_modules\ndist\n",
      "package.json": { name: "all", workspaces: ["packages/*"] },
      "packages/calc/package.json": { name: "calc", main: "dist/calc.js", scripts: { build: "cp -r src dist" } },
      "packages/calc/src/calc.js": js.code(),
      "packages/app/package.json": js.manifest({}, { name: "app", dependencies: { calc: "*" } }),
      "packages/app/test/add.test.js": js.suite(js.adds()).replace("../src/calc", "calc"),
    },
    prepare(project) {
      project.write({ "packages/calc/dist/calc.js": js.code() })
      link(project, "node_modules/calc", "../packages/calc")
    },
    edits: { "packages/app/test/add.test.js": js.suite(js.adds(), js.negates).replace("../src/calc", "calc") },
  },
  "js: a case is added where tests need git": {
    project: js.project({ [ADD]: js.suite(IN_GIT) }),
    edits: { [ADD]: js.suite(IN_GIT, js.adds()) },
  },
}
