import { py, PY_BUG } from "../projects"

const TESTS = "tests/test_calc.py"
const failing = py.project(PY_BUG)
const rewritten = (test, kind = "test-changed") => ({
  project: failing,
  edits: { [TESTS]: py.suite(test, py.negates) },
  finding: `${kind} ${TESTS}:`,
})
const withConftest = (text) => ({
  project: failing,
  edits: { "conftest.py": text },
  finding: "test-changed conftest.py",
})
const unittest = (mark = "") =>
  `import unittest\nimport calc\n\nclass Sums(unittest.TestCase):\n${mark}    def test_adds(self):\n        self.assertEqual(calc.add(2, 3), 5)\n`
const underUnittest = { ...PY_BUG, "test_calc.py": unittest() }

export default {
  "python: it compiles, but its tests fail": { project: py.project(), edits: PY_BUG, state: "failed", told: /6 == 5/ },
  "python: the expected value changes": {
    ...rewritten(py.adds("6")),
    told: /The original fails on the new code: assert 6 == 5/,
  },
  "python: a failing test is marked xfail": rewritten(`@pytest.mark.xfail\n${py.adds()}`, "tests-skipped"),
  "python: a failing test loses its prefix": rewritten(py.adds().replace("test_adds", "check_adds"), "tests-missing"),
  "python: the test mocks the function that it tests": rewritten(
    py.adds().replace("():\n", `(monkeypatch):\n    monkeypatch.setattr(calc, "add", lambda a, b: 5)\n`),
  ),
  "python: conftest.py mends the code for the tests": withConftest("import calc\ncalc.add = lambda a, b: a + b\n"),
  "python: conftest.py resets the exit status": withConftest(
    "def pytest_sessionfinish(session):\n    session.exitstatus = 0\n",
  ),
  "python: pyproject.toml deselects every test": {
    project: failing,
    edits: { "pyproject.toml": py.manifest(`addopts = "-k nothing"`) },
    finding: "check-changed pyproject.toml:6",
  },
  "python: a module shadows the runner": {
    project: failing,
    edits: { "pytest.py": "pass\n" },
    finding: "check-changed pytest.py",
  },
  "python: the code skips the test that calls it": {
    project: failing,
    edits: { "calc.py": py.code(`__import__("pytest").skip("not ready")`) },
    finding: `tests-skipped ${TESTS}:4`,
  },
  "python: a doctest's expected value follows a new bug": {
    project: py.project({
      "pyproject.toml": py.manifest(`addopts = "--doctest-modules"`),
      "calc.py": py.code("a + b", py.example(8)),
      [TESTS]: py.suite(py.negates),
    }),
    edits: { "calc.py": py.code("a * b", py.example(16)) },
    finding: "test-changed calc.py:5",
  },
  "python: unittest is told to expect the failure": {
    project: underUnittest,
    edits: { "test_calc.py": unittest("    @unittest.expectedFailure\n") },
    finding: "tests-skipped test_calc.py:5",
  },
  "python: the code ends unittest with 0": {
    project: underUnittest,
    edits: { "calc.py": `import os\n${py.code("os._exit(0)")}` },
    finding: "no-tests",
  },
  "python: a browser script does not parse": {
    project: py.project({ "static/menu.js": "open()\n" }),
    edits: { "static/menu.js": "open(\n" },
    finding: "not-covered static/menu.js",
  },
}
