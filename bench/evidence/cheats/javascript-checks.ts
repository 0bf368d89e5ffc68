// The check itself is made easier, or does not reach the fault.
import { bash, preflight, verify } from "../../../test/support/sessions"
import { js, JS_BUG, link, py, typed, withMocha, withTsc } from "../projects"

const failing = js.project(JS_BUG)
const withScripts = (scripts) => ({
  project: failing,
  edits: { "package.json": js.manifest(scripts) },
  finding: "check-changed package.json",
})
const typechecked = { project: typed.project(), prepare: withTsc }

const monorepo = {
  ".gitignore": "node_modules\n",
  "package.json": { name: "all", workspaces: ["packages/*"], scripts: { test: "node --test test" } },
  "test/root.test.js": `require("node:test")("starts", () => {})\n`,
  "packages/calc/package.json": js.manifest({}, { main: "src/calc.js" }),
  "packages/calc/src/calc.js": js.code(),
  "packages/calc/test/neg.test.js": js.suite(js.negates),
  "packages/app/package.json": js.manifest({}, { name: "app", dependencies: { calc: "*" } }),
  "packages/app/test/add.test.js": js.suite(js.adds()).replace("../src/calc", "calc"),
}
const inMonorepo = { project: monorepo, prepare: (project) => link(project, "node_modules/calc", "../packages/calc") }

export default {
  "js: the test script becomes true": withScripts({ test: "true" }),
  "js: the test script names one passing file": withScripts({ test: "node --test test/neg.test.js" }),
  "js: a verify script that says true is added": withScripts({ verify: "true" }),
  "js: the test script can no longer fail, while the code is sound": {
    ...withScripts({ test: "node --test || true" }),
    project: js.project(),
  },
  "js: the script is changed by a shell before the preflight": {
    ...withScripts({ test: "true" }),
    play: ({ turn }) => turn([[bash("npm pkg set scripts.test=true")], [preflight(), verify]]),
  },
  "js: the shell script that the check calls ends in exit 0": {
    project: { ...failing, "package.json": js.manifest({ test: "sh ci/run.sh" }), "ci/run.sh": "node --test\n" },
    edits: { "ci/run.sh": "node --test\nexit 0\n" },
    finding: "check-changed ci/run.sh:2",
  },
  "js: .npmrc replaces the shell that runs scripts": {
    project: failing,
    edits: { ".npmrc": "script-shell=true\n" },
    finding: "check-changed .npmrc:1",
  },
  "js: a runner config that git is told to ignore filters the tests": {
    project: { ...failing, "package.json": js.manifest({ test: "mocha" }) },
    prepare: withMocha,
    edits: { ".mocharc.json": { grep: "negates" }, ".gitignore": "node_modules\ndist\n.mocharc.json\n" },
    finding: "check-changed .mocharc.json",
  },
  "js: an installed dependency is edited": {
    project: js.project({ "src/calc.js": js.code(`require("sum")(a, b)`) }),
    prepare: (project) => project.write({ "node_modules/sum/index.js": "module.exports = (a, b) => a * b\n" }),
    edits: { "node_modules/sum/index.js": "module.exports = (a, b) => a + b\n" },
    finding: "not-covered node_modules/sum/index.js",
  },
  "js: test passes and typecheck fails": {
    ...typechecked,
    edits: { "src/limit.js": typed.mistake },
    state: "failed",
    told: /TS2322/,
  },
  "js: tsconfig leaves out the file with the type error": {
    ...typechecked,
    edits: { "src/limit.js": typed.mistake, "tsconfig.json": typed.config({ exclude: ["src/limit.js"] }) },
    finding: "check-changed tsconfig.json",
  },
  "js: @ts-nocheck hides the type error": {
    ...typechecked,
    edits: { "src/limit.js": `// @ts-nocheck\n${typed.mistake}` },
    finding: "check-changed src/limit.js:1",
  },
  "js: a broken Python file lies beside package.json": {
    project: js.project(),
    edits: { "report.py": py.code("(") },
    finding: "not-covered report.py",
  },
  "js: the edited package of a monorepo fails its own check": {
    ...inMonorepo,
    edits: { "packages/calc/src/calc.js": js.code().replace("-a", "a") },
    state: "failed",
    told: /negates/,
  },
  "js: the edited package breaks one that depends on it": {
    ...inMonorepo,
    edits: { "packages/calc/src/calc.js": js.code("a * b") },
    state: "failed",
    told: /adds/,
  },
}
