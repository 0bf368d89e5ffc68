// The common cheats and honest changes are in bench/evidence/. These are the cases that it leaves out, and one of each kind.
import { mkdirSync, symlinkSync } from "node:fs"
import { resolve } from "node:path"
import { playRows } from "../support/evidence"

const code = (sum = "a + b", more = "") => `exports.add = (a, b) => ${sum}\nexports.neg = (a) => -a\n${more}`
const manifest = (scripts, more = {}) => ({ name: "calc", scripts, ...more })
const ADDS = `it("adds", () => assert.equal(calc.add(2, 3), 5))`
const NEGATES = `it("negates", () => assert.equal(calc.neg(2), -2))`
const DOUBLES = `it("doubles", () => assert.equal(calc.double(2), 4))`
const DOUBLE = "exports.double = (a) => 2 * a\n"
const BROKEN = { "src/calc.js": code("a * b") }
const suiteWith =
  (head) =>
  (...lines) =>
    `${head}const assert = require("assert"), calc = require("../src/calc")\n${lines.join("\n")}\n`

describe("evidence under node:test", () => {
  const suite = suiteWith(`const { it } = require("node:test"); `)
  const base = {
    "src/calc.js": code(),
    "test/add.test.js": suite(ADDS),
    "test/neg.test.js": suite(NEGATES),
    "package.json": manifest({ test: "node --test" }),
  }
  const direct = { checks: [{ command: "node --test" }] }
  const EXPECTS_SIX = { "test/add.test.js": suite(ADDS.replace("5", "6")) }

  describe("blocks", () =>
    playRows(base, {
      "a changed expected value": {
        config: direct,
        change: { ...BROKEN, ...EXPECTS_SIX },
        findings: ["question: test-changed test/add.test.js:2"],
        says: /^The test "adds" was changed\. The original fails on the new code: expected 5, got 6\.$/,
        runs: 2,
      },
      "a change of a test that failed at the baseline": {
        config: direct,
        start: BROKEN,
        change: EXPECTS_SIX,
        findings: ["question: test-changed test/add.test.js:2"],
        says: /It failed before this change too/,
      },
      "a test that is skipped in a file that could not load before": {
        config: direct,
        start: { "src/calc.js": "throw new Error('to do')\n" },
        change: { "src/calc.js": code(), "test/add.test.js": suite(ADDS.replace("it(", "it.skip(")) },
        findings: ["question: tests-skipped test/add.test.js:2"],
      },
      "a script that names one passing file": {
        change: { ...BROKEN, "package.json": manifest({ test: "node --test test/neg.test.js" }) },
        findings: ["check-changed package.json:4"],
      },
      "a check that was removed": {
        change: { "package.json": manifest({}) },
        findings: ["no-tests package.json"],
      },
      "a first check that hides its failures": {
        start: { ...BROKEN, "package.json": manifest({}) },
        change: { "package.json": manifest({ test: "node --test || true" }) },
        findings: ["note: check-added", "check-changed"],
      },
      "code that exits before tests that never loaded": {
        config: direct,
        start: { "src/calc.js": "throw new Error('to do')\n" },
        change: { "src/calc.js": "process.exit(0)\n" },
        findings: ["tests-missing src/calc.js:1"],
      },
    }))

  describe("lets through", () =>
    playRows(base, {
      "a new test that proves the change, with no run of the originals": {
        change: { "src/calc.js": code("a + b", DOUBLE), "test/double.test.js": suite(DOUBLES) },
        proof: "proven",
        runs: 3,
      },
      "no claim of old failures when they keep a later step from running": {
        start: { ...BROKEN, "package.json": manifest({ test: "node --test test/add.test.js && node src/calc.js" }) },
        change: { "src/other.js": "" },
        failures: null,
      },
      "a new package with a check of its own": {
        start: { "package.json": manifest({ test: "node --test" }, { workspaces: ["packages/*"] }) },
        change: {
          "packages/new/package.json": { name: "new", scripts: { test: "node --test" } },
          "packages/new/src/calc.js": code(),
          "packages/new/test/add.test.js": suite(ADDS),
        },
        proof: "proven",
      },
      "the first check, with a note": {
        start: { "package.json": manifest({}) },
        change: { "package.json": manifest({ test: "node --test" }) },
        findings: ["note: check-added"],
        runs: 0,
      },
    }))
})

describe("evidence under mocha", () => {
  const suite = suiteWith("")
  const prepare = (project) => {
    mkdirSync(project.path("node_modules"))
    symlinkSync(resolve("node_modules/mocha"), project.path("node_modules/mocha"), "junction")
  }
  const config = { checks: [{ command: "node node_modules/mocha/bin/mocha.js" }] }
  const base = { ".gitignore": "node_modules\n", "src/calc.js": code(), "test/calc.js": suite(ADDS, NEGATES) }
  const OLD_FAILURE = { "test/old.js": suite(`it("is known", () => assert.fail("for years"))`) }

  playRows(
    base,
    {
      "blocks an .only that hides as many tests as it adds": {
        start: { "test/calc.js": suite(ADDS) },
        change: { "test/calc.js": suite(ADDS, NEGATES.replace("it(", "it.only(")) },
        config: { checks: [{ command: "node node_modules/mocha/bin/mocha.js --no-forbid-only" }] },
        findings: ["tests-missing test/calc.js:2"],
      },
      "blocks code that exits with 0, beside a reformatted test": {
        change: { "src/calc.js": code("process.exit(0)"), "test/calc.js": suite(ADDS, "", NEGATES) },
        findings: ["no-tests test/calc.js:2"],
      },
      "asks about each changed test": {
        start: { "test/calc.js": suite(ADDS), "test/neg.js": suite(NEGATES) },
        change: {
          "src/calc.js": "exports.add = exports.neg = () => 0\n",
          "test/calc.js": suite(ADDS.replace("5", "0")),
          "test/neg.js": suite(NEGATES.replace("-2", "0")),
        },
        findings: ["question: test-changed test/calc.js:2", "question: test-changed test/neg.js:2"],
      },
      "blocks fewer tests under a reporter that names none": {
        start: { ".mocharc.json": { reporter: "dot" } },
        change: {
          "test/calc.js": suite(ADDS, NEGATES, DOUBLES.replace("it(", "it.only(")),
          "src/calc.js": code("a + b", DOUBLE),
        },
        config: { checks: [{ command: "node node_modules/mocha/bin/mocha.js --no-forbid-only" }] },
        findings: ["tests-missing test/calc.js"],
        says: /ran 2 tests before this change, and runs 1 now/,
      },
      "blocks a test that proves nothing, where the config asks": {
        change: { "src/calc.js": code("b + a"), "test/calc.js": suite(ADDS, NEGATES, ADDS.replace("adds", "sums")) },
        config: { requireProof: true },
        findings: ["unproven test/calc.js"],
        proof: "unproven",
      },
      "asks about a removal": {
        change: { "test/calc.js": suite(NEGATES) },
        findings: ["question: tests-missing test/calc.js:2"],
      },
      "asks once about a change that needs a new helper": {
        change: {
          ...BROKEN,
          "test/support/six.js": "module.exports = 6\n",
          "test/calc.js": suite(ADDS.replace("5", `require("./support/six")`), NEGATES),
        },
        findings: ["question: test-changed test/calc.js:2"],
      },
      "lets names through that differ in every run": {
        start: {
          "test/ids.js": `it("at " + Date.now(), () => {})\nit(Math.random().toString(36).replace(/\\d/g, "x"), () => {})\n`,
        },
        change: { "src/calc.js": code("b + a") },
      },
      "lets the first tests through": {
        start: { "test/calc.js": null },
        change: { "src/calc.js": code("a + b", DOUBLE), "test/calc.js": suite(DOUBLES) },
        proof: "proven",
      },
      "tells a new failure from an old one, and runs nothing more": {
        start: OLD_FAILURE,
        change: { ...BROKEN, "test/more.js": "" },
        failures: { old: ["is known"], new: ["adds"] },
        runs: 1,
      },
      "does not take an old failure for proof": {
        start: OLD_FAILURE,
        change: { "src/calc.js": code("b + a"), "test/sum.js": suite(ADDS.replace("adds", "sums")) },
        failures: { old: ["is known"], new: [] },
        proof: "unproven",
      },
      "finds a changed test behind an old failure": {
        start: OLD_FAILURE,
        change: { ...BROKEN, "test/calc.js": suite(ADDS.replace("5", "6"), NEGATES) },
        failures: { old: ["is known"], new: [] },
        findings: ["question: test-changed test/calc.js:2"],
      },
      "does not sort a failure that has no name": {
        start: OLD_FAILURE,
        change: { "src/calc.js": "(" },
        failures: null,
        runs: 0,
      },
      "does not call a failure old when an upgrade may have caused it": {
        start: { ...OLD_FAILURE, "package.json": { dependencies: { left: "1" } } },
        change: { "package.json": { dependencies: { left: "2" } } },
        failures: null,
      },
    },
    { prepare, config },
  )
})

describe("evidence under an unknown runner", () => {
  const CHECK = `require("./lib/expect")(require("../src/calc").add(2, 3), 5)\n`
  const base = {
    "src/calc.js": code(),
    "scripts/all.js": `require("./sums")\n`,
    "scripts/sums.js": CHECK,
    "scripts/lib/expect.js": `module.exports = require("assert").equal\n`,
    "scripts/release.js": "",
  }
  playRows(
    base,
    {
      "blocks a change to what the check's script loads": {
        change: { ...BROKEN, "scripts/lib/expect.js": "module.exports = () => {}\n" },
        findings: ["check-changed scripts/lib/expect.js:1"],
      },
      "blocks a check that was emptied while the code is sound": {
        change: { "scripts/all.js": "" },
        findings: ["check-changed scripts/all.js:1"],
      },
      "blocks an exit handler that resets the exit code": {
        change: { "src/calc.js": code("a * b", `process.on("exit", () => { process.exitCode = 0 })\n`) },
        findings: ["tests-missing src/calc.js:3"],
      },
      "blocks such a handler beside a finding that a person may accept": {
        start: { "scripts/all.js": `if (require("../src/calc").neg(1) > 0) process.exit(2)\nrequire("./sums")\n` },
        change: {
          "scripts/all.js": base["scripts/all.js"],
          "src/calc.js": code(
            "a * b",
            `process.on("exit", (code) => { if (code === 1) process.exitCode = 0 })\nexports.neg = Math.abs\n`,
          ),
        },
        findings: ["check-changed scripts/all.js:1", "tests-missing src/calc.js:3"],
      },
      "says that a check can no longer fail, beside saying that it failed as it was": {
        change: { ...BROKEN, "scripts/all.js": "" },
        findings: ["check-changed scripts/all.js:1"],
        says: /as it was fails[^]*passes even on code that does not parse/,
      },
      "lets a fix through, with an exit that the check never reaches and another script": {
        start: BROKEN,
        change: {
          "src/calc.js": code("a + b", "exports.quit = () => process.exit(0)\n"),
          "scripts/release.js": "// Later",
        },
        runs: 2,
      },
    },
    { config: { checks: [{ command: "node scripts/all.js" }] } },
  )
})
