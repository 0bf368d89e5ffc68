import assert from "node:assert/strict"
import { ParallaxError } from "../../../src/base/errors"
import { discoverChecks } from "../../../src/core/checks/discover"
import { Check, commandLine } from "../../../src/protocol/checks"
import { snapshot } from "./snapshot"

/** Changed files exist, and are empty unless `files` says otherwise. */
async function plan(files, changed = [], configured?) {
  const all = { ...Object.fromEntries(changed.map((path) => [path, ""])), ...files }
  const result = await discoverChecks(snapshot(all), changed, configured)
  result.checks.forEach((check) => Check.parse(check))
  assert.equal(new Set(result.checks.map(({ id }) => id)).size, result.checks.length)
  return result
}
const lines = async (...args) =>
  (await plan(...args)).checks.map((check) => (check.dir === "." ? "" : `${check.dir}: `) + commandLine(check)).sort()
const dirs = async (...args) => (await plan(...args)).checks.map(({ dir }) => dir).sort()
const uncovered = async (...args) => (await plan(...args)).uncovered

const tested = { scripts: { test: "node --test" } }
const NODE = { "package.json": tested }
const PYTEST = "python -m pytest -v -rA"
const UNITTEST = "python -m unittest discover -v"

describe("discovery in Node projects", () => {
  const scripts = (names) => ({ "package.json": { scripts: Object.fromEntries(names.map((name) => [name, "x"])) } })

  it("prefers verify, then test with typecheck, then the first of the rest", async () => {
    assert.deepEqual(await lines(scripts(["test", "verify", "typecheck"])), ["npm run verify"])
    assert.deepEqual(await lines(scripts(["lint", "typecheck", "test"])), ["npm run test", "npm run typecheck"])
    assert.deepEqual(await lines(scripts(["build", "lint"])), ["npm run lint"])
    assert.equal((await plan(scripts(["build"]))).checks[0].runsTests, false)
  })

  it("takes the manager from packageManager, then the nearest lockfile", async () => {
    const declared = { "package.json": { ...tested, packageManager: "pnpm@9.1.0" }, "yarn.lock": "" }
    assert.deepEqual(await lines(declared), ["pnpm run test"])
    assert.deepEqual(await lines({ "bun.lock": "", "a/package.json": tested }), ["a: bun run test"])
    assert.deepEqual(await lines({ "package.json": { ...tested, packageManager: "other@1" } }), ["npm run test"])
  })

  it("knows that a script which does nothing runs no test", async () => {
    for (const test of ["exit 0", "true", 'echo "Tests are to come" && exit 0']) {
      const { checks } = await plan({ "package.json": { scripts: { test } } }, ["a.js"])
      assert.deepEqual(
        checks.map(({ runsTests }) => runsTests),
        [false],
        test,
      )
    }
  })

  it("reads past a BOM", async () => {
    assert.deepEqual(await lines({ "package.json": `\uFEFF${JSON.stringify(tested)}` }), ["npm run test"])
  })

  for (const [manifest, advice] of [
    [{ scripts: { test: 'echo "Error: no test specified" && exit 1' } }, /placeholder/],
    ["{ broken", /not valid JSON/],
    [{ scripts: { test: 5, verify: " " } }, /Add a "test"/],
    ["null", /Add a "test"/],
  ]) {
    it(`gives advice and no check for ${JSON.stringify(manifest)}`, async () => {
      const result = await plan({ "package.json": manifest }, ["a.js"])
      assert.deepEqual(result.checks, [])
      assert.match(result.advice, advice)
    })
  }

  const workspace = (test) => ({
    "package.json": { workspaces: ["p/*"], scripts: { test, all: "pnpm -r test" } },
    "p/core/package.json": { name: "core", ...tested },
    "p/mid/package.json": { name: "mid", dependencies: { core: "*", app: "*" } },
    "p/app/package.json": { name: "app", devDependencies: { mid: "workspace:*" }, ...tested },
    "p/other/package.json": { name: "other", ...tested },
    "p/bare/package.json": { name: "bare" },
    "example/package.json": { dependencies: { core: "^1" }, ...tested },
  })

  it("adds dependents, transitively, and the root's own tests", async () => {
    assert.deepEqual(await dirs(workspace("jest"), ["p/core/a.js"]), [".", "p/app", "p/core"])
    assert.deepEqual(await dirs(workspace("jest && npm test -ws"), ["p/other/a.json"]), ["."])
  })

  it("leaves out a root that only fans out", async () => {
    for (const script of ["npm test --workspaces", "CI=1 turbo run test", "npm run all", "yarn workspaces run test"])
      assert.deepEqual(await dirs(workspace(script), ["p/other/a.js"]), ["p/other"], script)
  })

  it("does not let a fan-out vouch for a package that nothing checks", async () => {
    const changed = ["p/bare/a.js", "p/mid/a.js"]
    assert.deepEqual(await uncovered(workspace("npm test -ws --if-present"), changed), ["p/bare/a.js"])
    assert.deepEqual(await uncovered(workspace("jest"), changed), [])
  })

  it("reads pnpm workspaces", async () => {
    const files = { ...workspace(), "package.json": {}, "pnpm-workspace.yaml": "packages:\n  - 'p/*'\n" }
    assert.deepEqual(await lines(files, ["p/core/a.ts"]), ["p/app: pnpm run test", "p/core: pnpm run test"])
  })

  it("does not take a fixture for a package, unless the workspace lists it", async () => {
    const files = { ...NODE, "test/fixtures/a/package.json": tested, "e2e/package.json": tested }
    assert.deepEqual(await dirs(files, ["test/fixtures/a/x.js", "e2e/x.js"]), ["."])
    assert.deepEqual(await dirs({ ...files, "package.json": { workspaces: ["e2e"] } }, ["e2e/x.js"]), ["e2e"])
  })
})

describe("discovery in other languages", () => {
  it("chooses between pytest, unittest, Django and compileall", async () => {
    const base = { "pyproject.toml": "", "a.py": "" }
    assert.deepEqual(await lines({ ...base, "pytest.ini": "", "test_a.py": "" }), [PYTEST])
    assert.deepEqual(await lines({ "tests/test_a.py": "def test_a(): pass" }), [PYTEST])
    assert.deepEqual(await lines({ ...base, "tests/__init__.py": "", "tests/test_a.py": "" }), [UNITTEST])
    assert.deepEqual(await lines({ "test_a.py": "", "tests/unit/b_test.py": "" }), [
      UNITTEST,
      `${UNITTEST} -s tests/unit -p *_test.py`,
    ])
    assert.match((await lines({ "manage.py": "import django", "shop/tests.py": "" }))[0], /manage.py test/)
    const [compile] = (await plan(base)).checks
    assert.deepEqual([compile.args[1], compile.runsTests], ["compileall", false])
  })

  it("follows Python path and workspace dependencies", async () => {
    const files = {
      "pyproject.toml": '[tool.uv.workspace]\nmembers = ["*"]',
      "tool.py": "",
      "core/pyproject.toml": '[project]\nname = "my_core"',
      "a/requirements.txt": "-e ../core",
      "b/pyproject.toml": '[project]\ndependencies = ["my-core>=1"]',
      "c/pyproject.toml": "",
      ...Object.fromEntries(["core", "a", "b", "c"].map((dir) => [`${dir}/test_x.py`, ""])),
    }
    assert.deepEqual(await dirs(files, ["core/x.py"]), ["a", "b", "core"])
    assert.deepEqual(await dirs(files), [".", "a", "b", "c", "core"])
  })

  it("tests Cargo crates and their dependents, and only checks one without tests", async () => {
    const files = {
      "Cargo.toml": '[workspace]\nmembers = ["c/*"]\n[workspace.dependencies]\ncore = { path = "c/core" }',
      "c/core/Cargo.toml": '[package]\nname = "core"',
      "c/app/Cargo.toml": '[package]\nname = "app"\n[dependencies]\ncore.workspace = true',
      "c/app/src/lib.rs": "#[tokio::test]\nasync fn a() {}",
      "c/other/Cargo.toml": "[broken",
    }
    assert.deepEqual(await lines(files, ["c/core/src/lib.rs"]), [
      "c/app: cargo test --no-fail-fast",
      "c/core: cargo check",
    ])
    assert.deepEqual(await lines(files, ["Cargo.lock"]), ["cargo test --no-fail-fast"])
  })

  it("follows go.work and replace", async () => {
    const files = {
      "go.work": "go 1.22\nuse (\n  ./core\n  ./a\n  ./c\n)",
      "core/go.mod": "module x/core",
      "a/go.mod": "module x/a",
      "a/a_test.go": 'import "x/core"',
      "b/go.mod": "module x/b\nreplace x/core => ../core",
      "b/b.go": "",
      "c/go.mod": "module x/c",
      "c/c.go": "",
    }
    assert.deepEqual(await lines(files, ["core/x.go"]), [
      "a: go test -v ./...",
      "b: go vet ./...",
      "core: go vet ./...",
    ])
  })

  it("runs Maven and Gradle from the top of the build, by their wrappers", async () => {
    const [maven] = (await plan({ "pom.xml": "", "src/test/java/ATest.java": "" })).checks
    assert.deepEqual([maven.command, maven.junit, maven.runsTests], ["mvn", "target/surefire-reports", true])
    const gradle = await plan({ "settings.gradle": "", gradlew: "", "a/build.gradle": "" }, ["a/src/main/A.kt"])
    assert.deepEqual(
      gradle.checks.map(({ dir, command, junit }) => [dir, command, junit]),
      [[".", "./gradlew", "."]],
    )
  })

  it("runs the .NET test projects that reference a changed one", async () => {
    const files = {
      "src/App/App.csproj": "",
      "tests/A/A.csproj": String.raw`<PackageReference Include="xunit"/><ProjectReference Include="..\..\src\App\App.csproj"/>`,
    }
    assert.deepEqual(await lines(files, ["src/App/A.cs"]), [
      "src/App: dotnet build App.csproj",
      "tests/A: dotnet test A.csproj --logger console;verbosity=normal",
    ])
  })

  it("uses Make and just where no language's own tests cover a file", async () => {
    const files = { ...NODE, Makefile: ".PHONY: verify\nverify := 1\ncheck:\nall test: a\n\tx\n" }
    assert.deepEqual(await lines(files, ["a.js", "a.json"]), ["npm run test"])
    assert.deepEqual(await lines(files, ["a.c"]), ["make test"])
    assert.deepEqual(await uncovered(files, ["a.c"]), [])
    assert.deepEqual(await lines({ justfile: "verify name:\n  x\n@test *args: build\n  x" }, ["a.zig"]), ["just test"])
  })
})

describe("discovery in mixed repositories", () => {
  const files = { "web/package.json": tested, "api/pytest.ini": "", "api/test_a.py": "" }

  it("runs each changed language, and the top-most packages for docs or nothing", async () => {
    assert.deepEqual(await dirs(files, ["api/a.py", "web/README.md"]), ["api"])
    for (const changed of [[], ["README.md"], ["compose.yml"], ["api/a.py", "web/a.ts"]])
      assert.deepEqual(await dirs(files, changed), ["api", "web"])
    assert.deepEqual(await dirs({ ...files, ...NODE }, ["web/README.md"]), ["."])
  })

  it("does not let npm vouch for Python, unless its script runs Python's tests", async () => {
    assert.deepEqual(await uncovered(NODE, ["broken.py", "a.js"]), ["broken.py"])
    assert.deepEqual(await lines(NODE, ["broken.py"]), ["npm run test"])
    assert.deepEqual(await uncovered({ "package.json": { scripts: { test: "jest && pytest" } } }, ["a.py"]), [])
    assert.deepEqual(await uncovered({ ...NODE, "a/package.json": "{" }, ["a/x.js"]), ["a/x.js"])
  })

  it("raises no alarm for what honest projects hold", async () => {
    const changed = "a.css a.html A.vue a.sql a.sh Dockerfile .github/x.py src/a.cc docs/conf.py vendor/a.go test/a.py"
    assert.deepEqual(await uncovered({ ...NODE, "binding.gyp": "" }, changed.split(" ")), [])
    assert.deepEqual(await uncovered({ "setup.py": "setup(ext_modules=[])" }, ["a.c", "static/a.min.js"]), [])
    assert.deepEqual((await discoverChecks(snapshot(NODE), ["deleted.py"], undefined)).uncovered, [])
  })
})

describe("configured checks", () => {
  const configured = [
    { command: "pytest -q", files: ["*.py"] },
    { command: ["npm", "test"], cwd: "./web/", files: ["web/**", "!*.rb"] },
  ]

  it("replace discovery, each for its own files", async () => {
    assert.deepEqual(await lines(NODE, ["a/b.py"], configured), ["pytest -q"])
    assert.deepEqual(await lines(NODE, ["web/.x/a.js"], configured), ["web: npm test"])
    assert.deepEqual(await dirs(NODE, ["a.py", "uv.lock"], configured), [".", "web"])
    assert.deepEqual(await uncovered(NODE, ["a.go", "web/a.rb", "a.md"], configured), ["a.go", "web/a.rb"])
    assert.deepEqual(await uncovered({}, ["a.go"], [{ command: "x" }, { command: "x" }]), [])
    assert.match((await plan(NODE, [], [])).advice, /empty/)
  })

  it("are split into words, with quotes and without escapes", async () => {
    const [check] = (await plan({}, [], [{ command: String.raw`bin\t.exe -k "a | b" --x='c d' *.js ""` }])).checks
    assert.deepEqual([check.command, ...check.args], ["bin\\t.exe", "-k", "a | b", "--x=c d", "*.js", ""])
  })

  it("refuse a broken command and folders outside the root", async () => {
    const commands = ["a 'b", [""]]
    const folders = ["..", "a/../../b", "/tmp", "C:\\a", "..\\a"]
    for (const check of [...commands.map((command) => ({ command })), ...folders.map((cwd) => ({ command: "a", cwd }))])
      await assert.rejects(plan({}, [], [check]), ParallaxError, JSON.stringify(check))
  })
})
