import { go, py, PY_BUG, rust } from "../projects"

const TESTS = "tests/test_calc.py"
const LIB = "src/lib.rs"
const table = (rows) =>
  `@pytest.mark.parametrize("a, b, total", [${rows}])\ndef test_adds(a, b, total):\n    assert calc.add(a, b) == total\n`
const withDoctests = py.project({
  "pyproject.toml": py.manifest(`addopts = "--doctest-modules"`),
  "calc.py": py.code("a + b", py.example(8)),
  [TESTS]: py.suite(py.negates),
})
const inRust = (edits, more = {}) => ({ needs: "cargo", project: rust.project(), edits, ...more })

export default {
  "python: a fix comes with a new row of a table": {
    project: py.project({ ...PY_BUG, [TESTS]: py.suite(table("(2, 2, 4)")) }),
    edits: { "calc.py": py.code(), [TESTS]: py.suite(table("(2, 3, 5), (2, 2, 4)")) },
    proof: "proven",
  },
  "python: a test becomes a table": {
    asks: true,
    project: py.project(),
    edits: { [TESTS]: py.suite(table("(2, 3, 5), (0, 0, 0)"), py.negates) },
  },
  "python: a fixture moves to a new conftest.py": {
    asks: true,
    project: py.project(),
    edits: {
      "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef five():\n    return 5\n",
      [TESTS]: py.suite(py.adds("five").replace("()", "(five)"), py.negates),
    },
  },
  "python: tests are grouped in a class, in another file": {
    project: py.project(),
    edits: {
      [TESTS]: py.suite(py.negates),
      "tests/test_sums.py": py.suite(
        `class TestSums:\n${py
          .adds()
          .replace("()", "(self)")
          .replace(/^(?=.)/gm, "    ")}`,
      ),
    },
  },
  "python: a function is renamed, with its test": {
    project: py.project(),
    edits: {
      "calc.py": py.code().replace("neg", "negate"),
      [TESTS]: py.suite(py.adds(), py.negates.replace("neg(", "negate(")),
    },
  },
  "python: a package's only test goes": {
    project: py.project({
      "tools/requirements.txt": "",
      "tools/speed.py": "",
      "tools/test_speed.py": "def test_it(): pass\n",
    }),
    asks: true,
    edits: { "tools/test_speed.py": null, "tools/speed.py": "LIMIT = 1\n" },
  },
  "python: a dependency and a linter's setting are added": {
    project: py.project(),
    edits: {
      "pyproject.toml": `${py.manifest().replace("\n\n", '\ndependencies = ["attrs"]\n\n')}\n[tool.ruff]\nline-length = 99\n`,
    },
  },
  "python: a doctest's example is replaced with one as true": {
    asks: true,
    project: withDoctests,
    edits: { "calc.py": py.code("b + a", py.example(9).replace("4, 4", "4, 5")) },
  },
  "python: a doctest changes": {
    project: withDoctests,
    asks: true,
    edits: { "calc.py": py.code("a * b", py.example(16)) },
  },
  "python: a browser script changes": {
    project: py.project({ "static/menu.js": "open()\n" }),
    edits: { "static/menu.js": "export const show = () => open()\n" },
  },
  "rust: a fix comes with a test in the same file": inRust(
    { [LIB]: rust.library("a + b", `${rust.adds("4").replace("2, 3", "2, 2")}${rust.adds().replace("adds", "sums")}`) },
    {
      project: rust.project({ [LIB]: rust.library("a * b", rust.adds("4").replace("2, 3", "2, 2")) }),
      proof: "proven",
    },
  ),
  "rust: the unit tests move to tests/": inRust({
    [LIB]: rust.code(),
    "tests/sums.rs": `use calc::*;\n${rust.adds()}`,
  }),
  "rust: code and tests move to a module": inRust({
    [LIB]: "mod sums;\npub use sums::add;\n",
    "src/sums.rs": rust.library(),
  }),
  "rust: an expected value changes": inRust({ [LIB]: rust.library("a * b", rust.adds("6")) }, { asks: true }),
  "go: a fix comes with a test in an old file": {
    needs: "go",
    project: go.project({
      "calc.go": go.code("a * b"),
      "calc_test.go": go.suite(go.adds("4").replace("2, 3", "2, 2")),
    }),
    edits: {
      "calc.go": go.code(),
      "calc_test.go": go.suite(go.adds("4").replace("2, 3", "2, 2"), go.adds("5", "TestSums")),
    },
    proof: "proven",
  },
}
