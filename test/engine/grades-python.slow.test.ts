import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { assertGrades, proveEdit, withBreak } from "../support/grades"
import { requireTool } from "../support/tools"

/** Debian's Python has pytest-cov, xdist and Django. */
const env = { ...process.env, PATH: `/usr/bin:${process.env.PATH}` }
const PYTEST = { "pytest.ini": "[pytest]\n" }
const checkedBy = (command: string) => ({ ".parallax/config.json": { checks: [{ command }] } })

async function graded(before: object, edit: Record<string, string>) {
  const result = await proveEdit(before, edit, { env })
  assertGrades(result.lines, edit)
  return result
}

const HALF = {
  "calc.py": `def half(n):
    print(n)  # => weak
    return n // 2  # => tested

def later():
    ...  # => untested
`,
  "test_calc.py": "from calc import half\n\ndef test_half():\n    assert half(4) == 2\n\ndef test_other():\n    pass\n",
}

describe("line grades in Python, in depth", () => {
  before(function () {
    requireTool(this, "/usr/bin/black")
  })

  it("counts isolated children, worker processes, finalisers, and code under mocks of the system", async () => {
    await graded(PYTEST, {
      "tool.py": `def isolated():
    return 1  # => tested
def pooled(n):
    return n * 2  # => tested
def mocked():
    return 3  # => tested
class Last:
    def __del__(self, say=print):
        say("bye")  # => tested
`,
      "test_tool.py": `import multiprocessing, os, subprocess, sys
from unittest import mock

def child(code):
    start = f"import sys; sys.path.append({os.path.dirname(__file__)!r}); import tool; "
    return subprocess.check_output([sys.executable, "-I", "-u", "-c", start + code], env={}, cwd="/", text=True)

def test_isolated():
    assert child("print(tool.isolated()); tool.kept = tool.Last()") == "1\\nbye\\n"

def test_pools():
    import tool
    for method in "fork", "spawn":
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(tool.pooled, [4]) == [8]

def test_mocked():
    with mock.patch("builtins.open"), mock.patch("os.open"), mock.patch("os.write"), mock.patch.dict(os.environ, clear=True):
        import tool
        assert tool.mocked() == 3
`,
    })
  })

  it("credits the later test that checks what a wide fixture or a cache has kept", async () => {
    await graded(
      {
        ...PYTEST,
        "conftest.py":
          "import pytest, store\n\n@pytest.fixture(scope='session')\ndef rows():\n    return store.load()\n",
      },
      {
        "store.py": `import functools
def load():
    return [1]  # => tested
def work_out():
    return 5  # => tested
@functools.lru_cache(None)
def limit():
    return work_out()  # => tested
`,
        "test_a.py": "import store\n\ndef test_first(rows):\n    store.limit()\n",
        "test_b.py": "import store\n\ndef test_second(rows):\n    assert (rows, store.limit()) == ([1], 5)\n",
      },
    )
  })

  it("works under xdist, a coverage floor and warnings as errors, with doctests and odd ids", async () => {
    const options = "-n 2 -W error --doctest-modules --cov=. --cov-fail-under=80"
    const { lines } = await graded(
      { "pytest.ini": `[pytest]\naddopts = ${options}\n` },
      {
        "text.py": `def shout(word):
    print(word)  # => weak
    return word.upper()  # => tested
def twice(n):
    """
    >>> twice(3)
    6
    """
    return n * 2  # => tested
`,
        "test_text.py": `import pytest, text

class TestShout:
    @pytest.mark.parametrize("word", ["é b::c"])
    def test_it(self, word):
        assert text.shout(word).isupper()
`,
      },
    )
    const name = String.raw`TestShout > test_it[\xe9 b::c]`
    assert.deepEqual(
      lines.map(({ tests }) => tests),
      [[name], [name], ["text.twice"]],
    )
  })

  it("names tests behind a Makefile, and leaves out the formatter in a shell line", async () => {
    const behindMake = { ...checkedBy("make test"), Makefile: "test:\n\tpython3 -m pytest -v\n" }
    for (const before of [behindMake, checkedBy("python3 -m black --check . && python3 -m pytest -v")]) {
      const { lines } = await graded(before, HALF)
      assert.deepEqual(lines[0].tests, ["test_half"])
    }
  })

  it("grades under Django's runner, with data that a class sets up once", async () => {
    const manage = `import sys
from django.conf import settings
from django.core.management import execute_from_command_line
settings.configure(SECRET_KEY="k", DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3"}})
execute_from_command_line(sys.argv)
`
    const { lines } = await graded(
      { "manage.py": manage },
      {
        "shop.py": "def stock():\n    return 7  # => tested\ndef log():\n    print(1)  # => weak\n",
        "tests.py": `import shop
from django.test import TestCase

class Stock(TestCase):
    @classmethod
    def setUpTestData(cls):
        cls.stock = shop.stock()
    def test_a(self):
        shop.log()
    def test_b(self):
        self.assertEqual(self.stock, 7)
`,
      },
    )
    assert.deepEqual(
      lines.map(({ tests }) => tests),
      [["Stock > test_b"], ["Stock > test_a"]],
    )
  })

  it("keeps the meaning of class bodies and modules, and each shown break fails the tests in a clean file", async () => {
    const source = `\uFEFF"""Shapes, für alle."""
from __future__ import annotations
import abc, dataclasses, enum, typing
class Kind(enum.Enum):
    ROUND = 1  # => tested
class Sized(typing.Protocol):
    def size(self): ...
class Base(abc.ABC):
    @abc.abstractmethod
    def size(self): raise NotImplementedError
@dataclasses.dataclass
class Box:
    name: str
    __depth: int = 2  # => tested
    def count(self, n):
        while n < self.__depth:  # => tested
            n += 1  # => tested
        match n:  # => tested
            case 2: return(n)  # => tested
            case _: pass  # => untested
`.replaceAll("\n", "\r\n")
    const { lines, project } = await graded(
      { "README.md": "Shapes\n" },
      {
        "shapes.py": source,
        "test_shapes.py": `import unittest, shapes

class Shapes(unittest.TestCase):
    def test_all(self):
        self.assertEqual(shapes.__doc__, "Shapes, für alle.")
        self.assertEqual([name for name in dir(shapes) if "_" in name and name not in globals()], [])
        self.assertEqual([kind.value for kind in shapes.Kind], [1])
        self.assertEqual(shapes.Box("a").count(1), 2)
`,
      },
    )
    for (const line of lines.filter(({ grade }) => grade === "tested")) {
      project.write({ "shapes.py": withBreak(source, line) })
      const run = () => execFileSync("python3", ["-B", "-m", "unittest"], { cwd: project.root, env, stdio: "pipe" })
      assert.throws(run, /FAIL: test_all/)
    }
  })

  it("leaves alone a run of pytest that a test starts", async () => {
    await graded(
      { "pytest.ini": "[pytest]\naddopts = -p pytester\n" },
      {
        "calc.py": "def one():\n    return 1  # => tested\n",
        "test_nested.py": `import os

def test_nested(pytester):
    pytester.makepyfile(test_inner=f"import sys; sys.path.append({os.path.dirname(__file__)!r}); import calc\\ndef test_in(): assert calc.one() == 1")
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
    pytester.runpytest_inprocess().assert_outcomes(passed=1)
`,
      },
    )
  })
})
