import assert from "node:assert/strict"
import { readJUnit } from "../../../src/core/checks/reports"
import { TestReport } from "../../../src/protocol/checks"
import { outline, projectRoot, read, recording, RECORDINGS } from "./recordings"

const only = (marks, tests) => tests.filter((test) => marks.includes(test[0]))
const crash = "(no test) @ crash.test.js:2"

const math = ["+ math > adds", "+ math > adds", "x math > deep > subtracts", "- math > divides", "- math > roots"]
const child = "+ parent > child #1 (5ms)"
const nodeFailures = ["math > deep > subtracts @ test/math.test.js:9", "throws @ test/math.test.js:21"]
// The spec reporter prints an empty or skipped suite like a test, and a test with subtests like a suite.
const nodeSpec = [
  "node:test 4/2/3",
  [...math, "+ empty", "- shelved", child, "x throws", "- has a reason"],
  nodeFailures,
]
const nodeEndings = (reporter) => ({
  [`${reporter}-exit`]: ["node:test 1/0/0", ["+ works"]],
  [`${reporter}-midway`]: ["node:test 1/0/0", ["+ first"]],
  [`${reporter}-direct-exit`]: ["node:test 1/0/0 incomplete", ["+ first"]],
  [`${reporter}-crash`]: ["node:test 1/0/0 incomplete", ["+ works"], [crash]],
  [`${reporter}-hook`]: ["node:test 1/0/0", ["+ db > reads"], ["(no test) @ hook.test.js:4"]],
})
const tape = ["+ math > adds", "x math > subtracts", "- math > divides", "+ text > should be strictly equal"]
const unended = "text > test exited without ending: text"

const mocha = [
  "+ stands alone",
  "+ math > adds",
  "+ math > adds",
  "+ math > is slow",
  "x math > deep > subtracts",
  "+ math > deep > multiplies",
  "- math > later > divides",
]
const mochaFailures = ["math > deep > subtracts @ test/math.js:9", "(no test) @ test/math.js:19"]

const pytest = [
  "+ test_adds",
  "x TestDeep > test_subtracts",
  "x test_text[a - b]",
  "+ test_text[c::d]",
  "- test_divides",
  "- test_roots",
  "x test_throws",
  "x test_reads",
  "+ test_works",
]
const pytestFailures = [
  "TestDeep > test_subtracts @ tests/test_math.py:7",
  "test_text[a - b] @ tests/test_math.py:10",
  "test_throws @ tests/test_math.py:18",
  "test_reads @ tests/test_math.py:21",
]
const unittest = [
  "+ Math > test_adds",
  "+ Math > test_documented",
  "- Math > test_divides",
  "- Math > test_roots",
  "x Math > test_each",
  "x Math > test_subtracts",
  "x Math > test_throws",
]
const unittestFailures = [
  "Math > test_subtracts @ unit/test_math.py:9",
  "Math > test_each @ unit/test_math.py:19",
  "Math > test_each @ unit/test_math.py:19",
  "Math > test_throws @ unit/test_math.py:21",
]

const cargo = ["+ tests > adds", "+ tests > panics", "- tests > divides", "x tests > stays_calm", "x tests > subtracts"]
const cargoFailures = ["tests > stays_calm @ src/lib.rs:27", "tests > subtracts @ src/lib.rs:17"]
const go = ["+ TestAdds", "x TestDeep", "x TestDeep > takes_away", "+ TestDeep > multiplies", "- TestDivides"]
const goFailures = ["TestDeep > takes_away @ calc/calc_test.go:6"]
const workspace = ["mocha, node:test 1/1/0", ["+ from a", "x b > fails"], ["b > fails @ packages/b/b.js:2"]]

/** Project, then recording: its runner and counts, its tests, its failures. */
const EXPECTED = {
  node: {
    "node-tap": ["node:test 4/2/3", [...math, child, "+ parent", "x throws", "- has a reason"], nodeFailures],
    "node-spec": nodeSpec,
    "node20-spec": nodeSpec,
    ...nodeEndings("node-tap"),
    ...nodeEndings("node-spec"),
    "node-syntax": [null, [], ["(no test) @ syntax.js:2"]],
    tape: ["tap 2/1/1", tape, ["math > subtracts @ tape.js:4"]],
    "tape-exit": [
      "tap 2/2/1 incomplete",
      [...tape, `x ${unended}`],
      ["math > subtracts @ tape.js:4", `${unended} @ tape.js:10`],
    ],
    ava: ["tap 1/1/2", ["+ adds", "x subtracts", "- divides", "- roots"], ["subtracts"]],
  },
  mocha: {
    mocha: ["mocha 5/1/1 incomplete", mocha, mochaFailures],
    "mocha-color": ["mocha 5/1/1 incomplete", mocha, mochaFailures],
    "mocha-dot": ["mocha 5/1/1 incomplete", only("x", mocha), mochaFailures],
    "mocha-min": ["mocha 5/1/1 incomplete", only("x", mocha), mochaFailures],
    "mocha-exit": ["mocha 1/0/0 incomplete", ["+ math > first"]],
    "mocha-twice": ["mocha 2/0/0 incomplete", ["+ math > first", "+ text > joins"]],
    "mocha-crash": ["mocha 0/0/0 incomplete", [], ["(no test) @ crash.js:2"]],
    "mocha-none": ["mocha 0/0/0"],
    "mocha-ok": ["mocha 1/0/0", ["+ text > joins"]],
  },
  jest: {
    jest: ["jest 4/1/2", only("x", math), ["math > deep > subtracts @ test/math.test.js:6"]],
    "jest-verbose": [
      "jest 4/1/2",
      [...math, "+ stands alone", "+ works"],
      ["math > deep > subtracts @ test/math.test.js:6"],
    ],
    "jest-crash": ["jest 1/0/0 incomplete", [], [crash]],
    "jest-exit": ["jest 0/0/0 incomplete", [], ["(no test) @ exit.test.js:1"]],
  },
  vitest: {
    vitest: ["vitest 5/1/2", only("x", math), ["math > deep > subtracts @ test/math.test.js:7"]],
    "vitest-verbose": [
      "vitest 5/1/2",
      [...math, "+ stands alone", "+ works", "+ time > is slow"],
      ["math > deep > subtracts @ test/math.test.js:7"],
    ],
    "vitest-crash": ["vitest 2/0/0 incomplete", [], [crash]],
  },
  python: {
    pytest: ["pytest 3/4/2", only("x", pytest), pytestFailures],
    "pytest-q": ["pytest 3/4/2", only("x", pytest), pytestFailures],
    "pytest-qq": ["pytest 3/4/2", only("x", pytest), pytestFailures],
    "pytest-v": ["pytest 3/4/2", pytest, pytestFailures],
    "pytest-v-rA": ["pytest 3/4/2", pytest, pytestFailures],
    "pytest-vs": ["pytest 3/4/2", pytest, pytestFailures],
    "pytest-rA": ["pytest 3/4/2", [...only("+x", pytest), "- test_roots"], pytestFailures],
    "pytest-collect": [
      "pytest 0/0/0 incomplete",
      [],
      ["(no test) @ odd/test_broken.py:2", "(no test) @ odd/test_syntax.py:2"],
    ],
    "pytest-exit": ["pytest 1/0/0 incomplete", ["+ test_first"]],
    "pytest-import-exit": ["pytest 0/0/0 incomplete"],
    "pytest-stop": ["pytest 1/0/0 incomplete"],
    "junit-pytest": ["junit 3/4/2", pytest, pytestFailures],
    unittest: ["unittest 2/3/2", only("x", unittest), unittestFailures],
    "unittest-v": ["unittest 2/3/2", unittest, unittestFailures],
    "unittest-exit": ["unittest 1/0/0 incomplete", ["+ Math > test_first"]],
    "unittest-import": ["unittest 0/0/0 incomplete", [], ["(no test) @ odd/test_broken.py:2"]],
    "python-syntax": [null, [], ["(no test) @ odd/test_syntax.py:2"]],
  },
  cargo: {
    cargo: [
      "cargo 4/3/1",
      [...cargo, "+ works", "+ doctest > add", "x doctest > sub"],
      [...cargoFailures, "doctest > sub @ src/lib.rs:5"],
    ],
    "cargo-q": ["cargo 2/2/1", only("x", cargo), cargoFailures],
    "cargo-nocapture": ["cargo 2/2/1", cargo, cargoFailures],
    "cargo-exit": ["cargo 1/0/0 incomplete", ["+ works"]],
    "cargo-build": [null, [], ["(no test) @ src/lib.rs:10"]],
  },
  go: {
    go: ["go 0/2/0", only("x", go), goFailures],
    "go-v": ["go 3/2/1", [...go, "+ TestWorks"], goFailures],
    "go-cached": ["go 0/0/0"],
    "go-build": ["go 0/0/0 incomplete", [], ["(no test) @ broken/broken_test.go:2"]],
    "go-vet": [null, [], ["(no test) @ broken/broken_test.go:2"]],
    "go-panic": ["go 0/1/0 incomplete", ["x TestThrows"], ["TestThrows @ panics/panics_test.go:4"]],
    "go-exit": ["go 1/0/0 incomplete", ["+ TestFirst"]],
    "go-init-exit": ["go 1/0/0 incomplete", ["+ TestWorks"]],
  },
  maven: {
    maven: ["maven 1/1/1"],
    "junit-surefire": [
      "junit 1/1/1",
      ["+ MathTest > adds", "x MathTest > subtracts", "- MathTest > divides"],
      ["MathTest > subtracts @ src/test/java/demo/MathTest.java:6"],
    ],
  },
  tools: {
    tsc: [null, [], ["(no test) @ src/a.ts:2"]],
    "tsc-pretty": [null, [], ["(no test) @ src/a.ts:2"]],
    eslint: [null, [], ["(no test) @ src/b.js:2"]],
    pnpm: workspace,
    turbo: workspace,
  },
}

function readRecording(name) {
  const root = projectRoot(Object.keys(EXPECTED).find((project) => name in EXPECTED[project]))
  const reader = name.startsWith("junit") ? readJUnit : read
  return reader([recording(name, root)], { root, dir: "." })
}

describe("the output of real runners", () => {
  const cases = Object.values(EXPECTED).flatMap(Object.entries)

  it("has an expectation for every recording", () => {
    assert.deepEqual(cases.map(([name]) => name).sort(), RECORDINGS.toSorted())
  })

  for (const [name, [run, tests = [], failures = []]] of cases) {
    it(`reads ${name}`, () => {
      const reading = readRecording(name)
      const actual = outline(reading)
      assert.deepEqual(
        [actual.run, actual.tests.sort(), actual.failures.sort()],
        [run, tests.toSorted(), failures.toSorted()],
      )
      TestReport.nullable().parse(reading.report)
    })
  }

  for (const [name, message] of Object.entries({
    "node-tap": "Expected values to be strictly equal:\n2 !== 1\nexpected: 1\nactual: 2",
    "node-spec": "AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n2 !== 1",
    "node-tap-crash": "ReferenceError: missing is not defined",
    tape: "expected: 1\nactual: 2",
    pnpm: "AssertionError [ERR_ASSERTION]: 2 == 1\n+ expected - actual\n-2\n+1",
    jest: "expect(received).toBe(expected) // Object.is equality\nExpected: 1\nReceived: 2",
    vitest: "AssertionError: expected 2 to be 1 // Object.is equality\n- Expected\n+ Received\n- 1\n+ 2",
    pytest: "assert (3 - 1) == 1",
    unittest: "AssertionError: 2 != 1",
    cargo: "assertion `left == right` failed\nleft: 2\nright: 1",
    go: "got 2, want 1",
    "junit-surefire": "expected: <1> but was: <2>",
    tsc: "TS2322: Type 'string' is not assignable to type 'number'.",
  })) {
    it(`tells what went wrong in ${name}`, () => {
      const { failures } = readRecording(name)
      assert.equal((failures.find(({ test }) => test?.endsWith("subtracts")) ?? failures[0]).message, message)
    })
  }

  for (const [name, file] of Object.entries({
    "jest-verbose": "test/ok.test.js",
    "vitest-verbose": "test/ok.test.js",
    "pytest-v": "tests/test_ok.py",
    "junit-pytest": "tests/test_ok.py",
    cargo: "tests/api.rs",
  })) {
    it(`gives the file of a passing test in ${name}`, () => {
      assert.equal(readRecording(name).report.tests.find((test) => test.name.endsWith("works")).file, file)
    })
  }
})
