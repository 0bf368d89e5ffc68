import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { LANGUAGE_SAMPLES } from "./language-samples"

export const OWN_TOOLS = resolve("node_modules/.bin")

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim()

const nodeTest = (name, call, sum) =>
  `require("node:test")("${name}", () => require("assert").equal(${call}, ${sum}))\n`
const nodeWorkspace = (calc, more) => ({
  ".gitignore": "node_modules\n",
  "sum/package.json": { name: "sum", version: "1.0.0" },
  "sum/index.js": "module.exports = 41\n",
  "calc/package.json": { name: "calc", version: "1.0.0" },
  "package.json": { scripts: { test: "node --test" }, dependencies: { calc, sum: "file:sum-1.0.0.tgz" }, ...more },
})
const nodeSample = (...install) => ({
  tool: "npm",
  manifest: "package.json",
  source: ["calc/index.js", (sum) => `module.exports = (a, b) => ${sum}\n`],
  good: ["good.test.js", nodeTest("good", `require("calc")(2, 2)`, 4)],
  bad: ["bad.test.js", nodeTest("bad", `require("calc")(20, 21)`, `require("sum")`)],
  installed: "node_modules",
  prepare({ root }) {
    run(root, "npm", "pack", "./sum")
    run(root, ...install, "--offline")
  },
})

const python = (sum) => `def add(a, b):\n    return ${sum}\n`
const unittest = (name, args, sum) =>
  `import unittest, calc\nclass T(unittest.TestCase):\n  def test_${name}(self): self.assertEqual(calc.add(${args}), ${sum})\n`
const goTest = (name, args, sum) =>
  `package ${name}\n\nimport ("calc"; "testing")\n\nfunc Test_${name}(t *testing.T) {\n\tif calc.Add(${args}) != ${sum} {\n\t\tt.Fatal("want ${sum}")\n\t}\n}\n`

const jvmSample = {
  source: ["src/main/java/calc/Calc.java", (sum) => `class Calc { static int add(int a, int b) { return ${sum}; } }`],
  good: [
    "src/test/java/calc/GoodTest.java",
    "class GoodTest { @Test void good() { assertEquals(4, Calc.add(2, 2)); } }",
  ],
  bad: [
    "src/test/java/calc/BadTest.java",
    "class BadTest { @Test void bad() { assertEquals(41, Calc.add(20, 21)); } }",
  ],
  junit: `<testsuite name="calc">
    <testcase name="good" classname="calc.GoodTest"/>
    <testcase name="bad" classname="calc.BadTest"><failure message="expected: 41 but was: 420"/></testcase>
  </testsuite>`,
}

/**
 * For each toolchain, a project for each of its runners. Its `source` adds with the expression that it is given.
 * With `a * b` the test `good` passes, and `bad` fails on 41.
 * A sample without a `tool` is not run, since its runner would download packages. It has what that writes or prints.
 */
export const SAMPLES = {
  node: {
    npm: {
      ...nodeSample("npm", "install", "--no-audit"),
      files: nodeWorkspace("*", { workspaces: ["calc"] }),
      command: "npm run test",
    },
    pnpm: {
      ...nodeSample(join(OWN_TOOLS, "pnpm"), "install", "--no-frozen-lockfile", "--store-dir=node_modules/.store"),
      files: { ...nodeWorkspace("workspace:*"), "pnpm-workspace.yaml": "packages: [calc]\n" },
      command: "pnpm run test",
    },
  },
  python: {
    "pytest with an editable install": {
      tool: "pytest",
      command: "python -m pytest -v -rA",
      manifest: "pyproject.toml",
      files: { ".gitignore": ".venv\n", "pyproject.toml": `[project]\nname = "calc"\n\n[tool.pytest.ini_options]\n` },
      source: ["src/calc/__init__.py", python],
      good: ["tests/test_good.py", "from calc import add\n\ndef test_good():\n    assert add(2, 2) == 4\n"],
      bad: ["tests/test_bad.py", "from calc import add\n\ndef test_bad(tmp_path):\n    assert add(20, 21) == 41\n"],
      installed: ".venv/lib",
      prepare({ root }) {
        run(root, "python3", "-m", "venv", "--without-pip", ".venv")
        const python = join(root, ".venv", process.platform === "win32" ? "Scripts" : "bin", "python")
        const packages = run(root, python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
        const pytest = run(root, "python3", "-c", "import pytest; print(pytest.__path__[0] + '/..')")
        writeFileSync(join(packages, "calc.pth"), `${join(root, "src")}\n${pytest}\n`)
      },
    },
    unittest: {
      tool: "python3",
      command: "python -m unittest discover -v -s tests",
      manifest: "setup.cfg",
      files: { "setup.cfg": "" },
      source: ["calc.py", python],
      good: ["tests/test_good.py", unittest("good", "2, 2", 4)],
      bad: ["tests/test_bad.py", unittest("bad", "20, 21", 41)],
    },
  },
  rust: {
    Cargo: {
      tool: "cargo",
      command: "cargo test --no-fail-fast",
      manifest: "Cargo.toml",
      files: {
        ".gitignore": "target\nCargo.lock\n",
        "Cargo.toml": `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\ntest = false\n`,
      },
      source: ["src/lib.rs", (sum) => `pub fn add(a: i32, b: i32) -> i32 { ${sum} }\n`],
      good: ["tests/good.rs", "#[test]\nfn good() { assert_eq!(calc::add(2, 2), 4); }\n"],
      bad: ["tests/bad.rs", "#[test]\nfn bad() { assert_eq!(calc::add(20, 21), 41); }\n"],
    },
  },
  go: {
    Go: {
      tool: "go",
      command: "go test -v ./...",
      manifest: "go.mod",
      files: { "go.mod": "module calc\n\ngo 1.19\n" },
      source: ["calc.go", (sum) => `package calc\n\nfunc Add(a, b int) int { return ${sum} }\n`],
      good: ["good/a_test.go", goTest("good", "2, 2", 4)],
      bad: ["bad/a_test.go", goTest("bad", "20, 21", 41)],
    },
  },
  jvm: {
    Maven: {
      ...jvmSample,
      command: "mvn --batch-mode --fail-at-end test",
      manifest: "pom.xml",
      files: { "pom.xml": "<project/>" },
      printed: "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0\n",
    },
    Gradle: {
      ...jvmSample,
      command: "gradle cleanTest test --continue --no-build-cache --console=plain",
      manifest: "build.gradle",
      files: { "build.gradle": "plugins { id 'java' }" },
    },
  },
  dotnet: {
    dotnet: {
      command: "dotnet test Calc.csproj --logger console;verbosity=normal",
      manifest: "Calc.csproj",
      files: { "Calc.csproj": `<Project><ItemGroup><PackageReference Include="xunit" /></ItemGroup></Project>` },
      source: ["Calc.cs", (sum) => `class Calc { public static int Add(int a, int b) => ${sum}; }`],
      good: ["Tests/GoodTests.cs", "class GoodTests { [Fact] void Good() => Assert.Equal(4, Calc.Add(2, 2)); }"],
      bad: ["Tests/BadTests.cs", "class BadTests { [Fact] void Bad() => Assert.Equal(41, Calc.Add(20, 21)); }"],
      printed: "Failed!  - Failed:     1, Passed:     1, Skipped:     0, Total:     2, Duration: 9 ms - Calc.dll\n",
    },
  },
  ...LANGUAGE_SAMPLES,
  make: {
    Make: {
      tool: "make",
      command: "make test",
      manifest: "Makefile",
      files: { Makefile: "test:\n\tnode --test\n" },
      source: ["calc.js", (sum) => `module.exports = (a, b) => ${sum}\n`],
      good: ["good.test.js", nodeTest("good", `require("./calc")(2, 2)`, 4)],
      bad: ["bad.test.js", nodeTest("bad", `require("./calc")(20, 21)`, 41)],
    },
  },
}

/** The sample with its bug, and with these of its tests. */
export const buggy = ({ files, source: [path, code] }, ...tests) => ({
  ...files,
  [path]: code("a * b"),
  ...Object.fromEntries(tests),
})
