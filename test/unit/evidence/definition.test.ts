import assert from "node:assert/strict"
import { readDefinition } from "../../../src/core/evidence/split/definition"

function define(command, files) {
  const [program, ...args] = command.split(" ")
  const read = async (path) => (typeof files[path] === "object" ? JSON.stringify(files[path]) : (files[path] ?? null))
  return readDefinition({ paths: Object.keys(files), read }, [{ command: program, args, dir: "." }], [])
}
const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]))

describe("the definition of a check", () => {
  it("has the scripts that it calls, their hooks and their patterns", async () => {
    const scripts = { test: "npm run lint && run-s 'unit:*'", lint: "concurrently npm:types", types: "tsc", docs: "x" }
    const { isCalled } = await define("npm run test", { "package.json": { scripts } })
    const called = ["test", "pretest", "lint", "postlint", "types", "unit:new"]
    assert.deepEqual([...called, "docs", "predocs", "prepare"].filter(isCalled), called)
  })

  for (const [title, command, files, tooling] of [
    [
      "a script's file and what that loads, short of the product",
      "npm run test",
      {
        "package.json": { scripts: { test: "cross-env A=1 node --require=./hook.js check" } },
        "check.js": `require("./tools/run"); require("./calc"); require("./src/tools/x"); read("expected.json")`,
        ...empty("hook.js", "tools/run.js", "calc.js", "src/tools/x.js", "expected.json"),
      },
      ["check.js", "expected.json", "hook.js", "tools/run.js"],
    ],
    [
      "no file that is only an argument, or is the program under test",
      "npm run test",
      {
        "package.json": {
          bin: { a: "./tool.js" },
          scripts: { test: "eslint calc.js && node src/cli.js && node tool.js" },
        },
        ...empty("calc.js", "src/cli.js", "tool.js"),
      },
      [],
    ],
    [
      "the recipes that make reaches",
      "make test",
      {
        Makefile: "PY = python3\ninclude rules.mk\ntest: lint\n\t@$(PY) verify.py\n\nserve:\n\t$(PY) serve.py\n",
        "rules.mk": "lint:\n\t./ci/lint.sh\n",
        "ci/lint.sh": `. "$(dirname "$0")/common"\n# node old.js\n`,
        "verify.py": "import calc\nfrom tools import compare\n",
        ...empty("ci/common", "serve.py", "calc.py", "tools/compare.py", "old.js"),
      },
      ["Makefile", "ci/common", "ci/lint.sh", "rules.mk", "tools/compare.py", "verify.py"],
    ],
    [
      "what a runner's config sets up, but not what it points at",
      "npx jest",
      {
        "jest.config.js": `module.exports = { setupFiles: ["<rootDir>/src/setup.js"], alias: { a: "./src/a.js", b: "b.js" } }`,
        ...empty("src/setup.js", "src/a.js", "b.js"),
      },
      ["jest.config.js", "src/setup.js"],
    ],
    [
      "the tools that a program on the command line loads, and not the code",
      "npm run test",
      {
        "package.json": { scripts: { test: `node -p "require('./tools/expect')(require('./total'))"` } },
        ...empty("total.js", "tools/expect.js"),
      },
      ["tools/expect.js"],
    ],
    ["a Python module", "python -m tools.check", empty("tools/check.py", "tools/other.py"), ["tools/check.py"]],
  ]) {
    it(`has ${title}`, async () => assert.deepEqual([...(await define(command, files)).tooling].sort(), tooling))
  }
})
