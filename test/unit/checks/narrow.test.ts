import assert from "node:assert/strict"
import { discoverChecks } from "../../../src/core/checks/discover"
import { narrowCheck } from "../../../src/core/checks/narrow"
import { withVerboseReporter } from "../../../src/toolchains/node/scripts"
import { commandLine } from "../../../src/protocol/checks"
import { snapshot } from "./snapshot"

const script = (test) => ({ "package.json": { scripts: { test } } })

describe("narrowing a check", () => {
  for (const [project, test, expected] of [
    [script("node --test"), "test/a.js", "npm run test -- test/a.js"],
    [{ ...script("vitest run"), "yarn.lock": "" }, "a.test.ts", "yarn run test a.test.ts"],
    [script("jest --ci"), "a.test.js", "npm run test -- --runTestsByPath a.test.js"],
    [{ "api/pytest.ini": "testpaths = tests" }, "api/tests/test_a.py", "python -m pytest -v -rA tests/test_a.py"],
    [{}, "tests/test_a.py", "python -m unittest discover -v -s tests -p test_a.py"],
    [{ "go.mod": "module a" }, "b/a_test.go", "go test -v ./b"],
    [{ "Cargo.toml": "[package]" }, "tests/a.rs", "cargo test --no-fail-fast --test a"],
    [
      {
        ...script("eslint . && nyc mocha test/"),
        "test/b.js": "it()",
        "test/c.js": "before(f)\nit()",
        "test/d.js": "",
      },
      "test/a.js",
      "npm run test -- --ignore=test/b.js",
    ],
    [script("mocha --grep quick test/"), "test/a.js", null],
    [script("mocha test/ && eslint ."), "test/a.js", null],
    [script("node --test test/*.js"), "test/a.js", null],
    [script("node --test"), "a.spec.js", null],
    [script("tsc && jest"), "a.test.js", null],
    [script("jest"), "test/helpers.js", null],
    [script("jest"), "-a b.test.js", null],
    [{ "pytest.ini": "testpaths = tests" }, "slow/test_a.py", null],
    [{ "pytest.ini": "addopts = --ignore=slow" }, "slow/test_a.py", null],
  ]) {
    it(`gives ${expected} for ${test} in ${JSON.stringify(project)}`, async () => {
      const files = snapshot({ ...project, [test]: "" })
      const [check] = (await discoverChecks(files, [test], undefined)).checks
      const narrowed = await narrowCheck(check, files, [test])
      assert.equal(narrowed && commandLine(narrowed), expected)
      assert.equal(await narrowCheck(check, files, []), null)
    })
  }
})

describe("asking a script to name its tests", () => {
  const added = (test, command = "npm") =>
    withVerboseReporter({ command, args: ["run", "test"], ecosystem: "node" }, JSON.stringify({ scripts: { test } }))
      .slice(2)
      .join(" ")

  it("adds the reporter to one plain call of jest or vitest", () => {
    assert.equal(added("jest --coverage src/*.js"), "-- --verbose")
    assert.equal(added("vitest run", "pnpm"), "--reporter=verbose")
  })

  it("leaves any other script alone", () => {
    for (const test of [
      "jest && tsc",
      "jest | cat",
      "jest $X",
      "jest -- a",
      "vitest --reporter=dot",
      "mocha",
      "jest # a",
    ])
      assert.equal(added(test), "", test)
  })
})
