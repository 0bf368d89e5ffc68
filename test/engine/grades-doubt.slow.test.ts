import assert from "node:assert/strict"
import { assertGrades, proveEdit } from "../support/grades"
import { requireTool } from "../support/tools"

const env = { ...process.env, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" }

describe("a test that does not simply pass", () => {
  before(function () {
    requireTool(this, "pytest")
  })

  it("earns no line a grade by passing where it should fail, and leaves the lines that it would run unmeasured", async () => {
    const edit = {
      "shop.py": `def is_free(price):
    return price > 0  # => weak

def store(row):
    return [row]  # => unmeasured

def export(row):
    return str(row)  # => unmeasured

def unused(row):
    return row  # => untested
`,
      "test_shop.py": `import os, pytest, shop

def test_loads():
    assert shop

@pytest.mark.xfail(strict=True)
def test_free():
    assert shop.is_free(0)

@pytest.mark.skipif("SHOP_DATABASE" not in os.environ, reason="needs a database")
def test_store():
    assert shop.store(1) == [1]

@pytest.mark.slow
def test_export():
    assert shop.export(1) == "1"
`,
    }
    const settings = { "pytest.ini": '[pytest]\naddopts = -m "not slow"\nmarkers = slow\n' }
    const { engine } = await proveEdit(settings, edit, { env })
    await engine.verify({ env })
    const { lines } = await engine.prove({ env })
    assertGrades(lines, edit)
    assert.match(lines[1].reason, /"test_store" calls store/)
  })

  it("takes its grades along when the doc that held its examples changes", async () => {
    const edit = {
      "shop.py": "def double(n):\n    return n * 2  # => tested\n",
      "README.md": "shop.double(3) == 6\n",
      "test_docs.py":
        'import shop\n\ndef test_examples():\n    for line in open("README.md"):\n        assert eval(line)\n',
    }
    const { engine, project, lines } = await proveEdit({ "pytest.ini": "[pytest]\n" }, edit, { env })
    assertGrades(lines, edit)
    project.write({ "README.md": "True\n" })
    assert.equal((await engine.prove({ env })).lines[0].grade, "untested")
  })
})
