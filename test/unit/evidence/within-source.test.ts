import assert from "node:assert/strict"
import { discoverChecks } from "../../../src/core/checks/discover"
import { fileKind } from "../../../src/toolchains/file-kinds"
import { node } from "../../../src/toolchains/node"
import { projectOf } from "../../../src/toolchains/project"
import { python } from "../../../src/toolchains/python"
import { runsDoctests, withPythonExamples } from "../../../src/toolchains/python/doctests"

const filesOf = (texts) => projectOf({ paths: Object.keys(texts), read: async (path) => texts[path] ?? null })

describe("Python doctests", () => {
  const documented = (name, result, body, prose = "Sums.") =>
    `def ${name}():\n    """${prose}\n\n    >>> ${name}()\n    ${result}\n    """\n    return ${body}\n`

  it("are put back under the new code", () => {
    const original = documented("one", 1, 1) + documented("two", 2, 2)
    const present = documented("two", 3, 3) + documented("one", 1, "0 + 1", "Reworded.")
    assert.equal(withPythonExamples(present, original), present.replace("    3\n", "    2\n"))
  })

  it("count only where the project runs them", async () => {
    assert.equal(await runsDoctests(filesOf({ "pytest.ini": "", "tests/test_a.py": "import a" }), "pytest"), false)
    assert.equal(await runsDoctests(filesOf({ "pytest.ini": "addopts = --doctest-modules" }), "pytest"), true)
    assert.equal(await runsDoctests(filesOf({ "tests/test_a.py": "import doctest" }), ""), true)
  })
})

describe("a comment that turns a checker off", () => {
  async function restored(after, before) {
    const [toolchain, path] = after.startsWith("#") ? [python, "a.py"] : [node, "a.js"]
    return (await toolchain.tests.withinSource.split({ path, after, before: async () => before }))?.original ?? after
  }

  it("is taken out only when it is new and covers the whole file", async () => {
    for (const line of [
      "// @ts-nocheck\n",
      "/// @ts-nocheck\n",
      "/* eslint-disable */\r\n",
      "# mypy: ignore-errors\n",
      "# ruff: noqa\n",
    ]) {
      assert.equal(await restored(`${line}code\n`, "code\n"), "code\n")
      assert.equal(await restored(`${line}more\n`, `${line}code\n`), `${line}more\n`)
    }
    for (const text of ["/* eslint-disable no-console */\n", "# ruff: noqa: E501\n", "// @ts-expect-error\n"])
      assert.equal(await restored(text, ""), text)
  })
})

describe("files outside a test folder", () => {
  it("are tests when tests compare with them", () => {
    const tests = ["golden/a.json", "data/expected_sums.csv", "out.golden", "src/test-utils.ts", "src/testHelpers.js"]
    assert.deepEqual(
      tests.filter((path) => fileKind(path) !== "test"),
      [],
    )
    assert.deepEqual(["src/expected.ts", "golden/ratio.py"].map(fileKind), ["source", "source"])
  })

  it("need only parse when a Python server hands them to browsers", async () => {
    const scripts = { "app/static/ok.js": "export let a", "app/static/bad.js": "(", "tools/other.js": "" }
    const files = filesOf({ "pyproject.toml": "", "app/main.py": "", ...scripts })
    const { uncovered, onlyParsed } = await discoverChecks(files, Object.keys(scripts), undefined)
    assert.deepEqual([uncovered, onlyParsed], [["app/static/bad.js", "tools/other.js"], ["app/static/ok.js"]])
  })
})
