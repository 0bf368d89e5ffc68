import assert from "node:assert/strict"
import { discoverChecks } from "../../../src/core/checks/discover"
import { nameOf } from "../../../src/protocol/checks"
import { snapshot } from "./snapshot"

const CI = ".github/workflows/ci.yml"
const TEST = "npm run test"
const PYTEST = "python -m pytest -v -rA"
const NO_VENV = "--extend-exclude=.venv,venv"
const node = (scripts = {}) => ({ "package.json": { scripts: { test: "jest", ...scripts } }, "a.js": "" })
const PYTHON = { "pytest.ini": "", "a.py": "", "test_a.py": "" }
const GO = { "go.mod": "module a", "a_test.go": "" }
/** JSON is YAML too. */
const workflow = (steps, job = {}, rest = {}) => ({
  on: ["pull_request"],
  jobs: { a: { steps: steps.map((step) => (typeof step === "string" ? { run: step } : step)), ...job } },
  ...rest,
})

async function plan(files, changed = [], configured = undefined) {
  const { checks, notChecked, uncovered } = await discoverChecks(snapshot(files), changed, configured)
  return { runs: checks.map(nameOf), left: notChecked.map(({ what, why }) => `${what}: ${why}`), checks, uncovered }
}
const runs = async (...args) => (await plan(...args)).runs
const added = async (ci, files = {}) => (await runs({ ...node(), [CI]: ci, ...files })).filter((one) => one !== TEST)

describe("the steps of CI", () => {
  it("are taken by what their scripts run, whatever those are called", async () => {
    const files = node({ sound: "tsc --noEmit", all: "run-s sound style:*", "style:a": "eslint . && prettier -c ." })
    const { runs, left } = await plan({ ...files, [CI]: workflow(["npm ci", "npm run all", "npm test"]) })
    assert.deepEqual(runs, [TEST, "npm run sound", "eslint .", "prettier -c ."])
    assert.deepEqual(left, [])
  })

  it("never install, deploy, download or rewrite, also from inside a script or its hook", async () => {
    const files = node({
      lint: "eslint --fix .",
      types: "tsc -b",
      pretypes: "cp a .env",
      posttypes: "npm publish",
      ship: "node ship.js",
    })
    const steps = ["npm i", "npm run lint", "npm run types", "npm run ship", "npx -y prettier -c . -w", "npx -y oxlint"]
    const { runs, left } = await plan({ ...files, "ship.js": "", [CI]: workflow(steps) })
    assert.deepEqual(runs, [TEST, "tsc -b", "oxlint"])
    assert.deepEqual(left, [
      "eslint --fix .: it rewrites files",
      "prettier -c . -w: it rewrites files",
      "node ship.js: it is not known for a check",
    ])
  })

  it("do not run the same tests twice, but do run another suite", async () => {
    const files = node({ cover: "c8 jest --ci --coverage", unit: "jest src", slow: "jest -c slow.config.js" })
    const ci = workflow(["npm test -- --ci", "npm run cover", "npm run unit", "npm run slow"])
    assert.deepEqual(await runs({ ...files, [CI]: ci }), [TEST, "npm run slow"])
    assert.deepEqual(await runs({ ...PYTHON, [CI]: workflow(["uv run coverage run -m pytest tests"]) }), [PYTEST])
  })

  it("give the found check the options that run more tests, and name those that it lacks", async () => {
    const { runs, left } = await plan({ ...GO, [CI]: workflow(["go test -race -tags slow ./..."]) })
    assert.deepEqual(runs, ["go test -v ./... -tags slow"])
    assert.deepEqual(left, ["go test -race -tags slow ./...: the tests ran without -race"])
  })

  it("run the tests once for each choice of features, on the packages and targets that CI names", async () => {
    const files = { "Cargo.toml": '[package]\nname = "a"', "src/lib.rs": "#[test]\nfn a() {}" }
    const cargo = async (...steps) => {
      const { runs, left } = await plan({ ...files, [CI]: workflow(steps) })
      return [...runs.map((one) => one.replace("cargo test --no-fail-fast", "test")), ...left]
    }
    assert.deepEqual(await cargo("cargo test --all-features", "cargo test --doc --all-features"), [
      "test --all-features",
    ])
    assert.deepEqual(await cargo("cargo test -v", "cargo test -F a", "cargo test --verbose -F a"), [
      "test",
      "test -F a",
    ])
    assert.deepEqual(
      await cargo("cargo test --no-default-features --lib -p a -- --test x", "cargo test --features=b"),
      ["test --features=b", "test -p a --lib --no-default-features"],
    )
    assert.deepEqual(await cargo("cargo test --features 'a b' --release"), [
      "test",
      "test --features a b",
      "cargo test --features 'a b' --release: the tests ran without --release",
    ])
  })

  it("run the tests once for each choice of tags, and write no profile", async () => {
    const steps = ["go test -coverprofile ./c.out ./...", "go test -coverpkg=./... -tags=e2e ./e2e/..."]
    assert.deepEqual(await runs({ ...GO, [CI]: workflow(steps) }), [
      "go test -v ./...",
      "go test -v ./e2e/... -tags=e2e",
    ])
  })

  it("list a build that cannot run here", async () => {
    const ci = workflow(["go test -tags db ./..."], { services: { db: { image: "postgres" } } })
    const { runs, left } = await plan({ ...GO, [CI]: ci })
    assert.deepEqual(runs, ["go test -v ./..."])
    assert.match(left.join(), /^go test -tags db \.\/\.\.\.: .*service/)
  })

  it("build only for a check that follows, and otherwise have the compiler only check", async () => {
    const files = node({ build: "rimraf dist && tsc", shapes: "tsd" })
    assert.deepEqual(await added(workflow(["npm run build"]), files), ["tsc --noEmit"])
    assert.deepEqual(await runs({ ...files, [CI]: workflow(["npm run build", "npm run shapes"]) }), [
      "npm run build",
      TEST,
      "npm run shapes",
    ])
  })

  it("are read from several lines, with their folders and variables", async () => {
    const run =
      "export A=1\n(cd web && eslint \\\n .)\nxo || true\ntsd || exit 1\nif [ -f x ]; then knip; fi\noxlint $B"
    const { runs, left, checks } = await plan({ ...node(), [CI]: workflow([{ run, "working-directory": "app" }]) })
    assert.deepEqual(runs, [TEST, "eslint . in app/web", "tsd in app"])
    assert.deepEqual(checks[1].env, { A: "1" })
    assert.deepEqual(left, [
      "knip in app: CI runs it under a condition of the shell",
      "oxlint $B in app: it uses a value that only CI has",
    ])
  })

  it("do not include the halves of a shell's condition", async () => {
    const run =
      'if [[ "$A" == 0 && "$(cut -f2 x)" -lt 10 ]]; then echo old; fi\ndirname "$(which node)" >> "$GITHUB_PATH"'
    assert.deepEqual((await plan({ ...node(), [CI]: workflow([{ run }]) })).left, [])
  })

  it("are followed into targets and shell scripts", async () => {
    const Makefile =
      "SRC = a.py\nlint: install\n\t@flake8 $(SRC)\n\t-pylint a\n\tsh check.sh\ninstall:\n\tpip install ."
    const files = { ...PYTHON, Makefile, "check.sh": "T=mypy\n$T a.py", [CI]: workflow(["make lint"]) }
    assert.deepEqual(await runs(files), [PYTEST, `flake8 a.py ${NO_VENV}`, "mypy a.py"])
  })

  it("are found in a Makefile whose targets all depend on each other", async () => {
    const names = [..."abcdefghijklmnop"]
    const Makefile = `lint: a\n\tmypy\n${names.map((name) => `${name}: ${names.join(" ")}\n`).join("")}`
    assert.deepEqual(await runs({ ...PYTHON, Makefile, [CI]: workflow(["make lint"]) }), [PYTEST, "mypy"])
  })

  it("run only for changes that they bear on", async () => {
    const files = { ...node(), ...PYTHON, [CI]: workflow(["mypy .", "eslint .", "cd web && xo"]) }
    assert.deepEqual(await runs(files, ["a.py"]), [PYTEST, "mypy ."])
    const filtered = workflow(["eslint ."], {}, { on: { pull_request: { paths: ["src/**", "!**.gen.js"] } } })
    assert.deepEqual(await runs({ ...node(), [CI]: filtered }, ["src/a.js"]), [TEST, "eslint ."])
    assert.deepEqual(await runs({ ...node(), [CI]: filtered }, ["a.js", "src/a.gen.js"]), [TEST])
  })

  it("are named as not checked when the config leaves them out", async () => {
    const { runs, left } = await plan({ ...PYTHON, [CI]: workflow(["pytest -q", "mypy"]) }, [], [{ command: "pytest" }])
    assert.deepEqual([runs, left], [["pytest"], ['mypy: "checks" in .parallax/config.json leaves it out']])
  })
})

describe("the steps of other toolchains", () => {
  it("add their linters, and leave the tests to the check that was found", async () => {
    const projects = [
      [{ "Cargo.toml": "[package]", "tests/a.rs": "" }, "cargo test", "cargo clippy -- -D warnings", "cargo fmt"],
      [{ Gemfile: "", "spec/a_spec.rb": "" }, "bundle exec rspec", "bundle exec rubocop", "rubocop -A"],
      [{ "composer.json": {}, "tests/ATest.php": "" }, "vendor/bin/phpunit", "vendor/bin/phpstan analyse", "pint"],
      [{ "deno.json": {}, "a_test.ts": "Deno.test()" }, "deno test -A", "deno lint", "deno fmt"],
      [{ "pom.xml": "", "src/test/java/ATest.java": "" }, "mvn -B test", "mvn -B spotless:check", "mvn spotless:apply"],
    ]
    for (const [files, test, lint, rewrite] of projects)
      assert.deepEqual(await runs({ ...files, [CI]: workflow([test, lint, rewrite]) }), [...(await runs(files)), lint])
  })
})

describe("a GitHub workflow", () => {
  it("counts only if a pull request sets it off", async () => {
    const counts = async (on) => (await added(workflow(["xo"], {}, { on }))).length === 1
    for (const on of ["push", { pull_request: null }, { merge_group: {} }, { push: { branches: ["**"] } }])
      assert.ok(await counts(on), JSON.stringify(on))
    const others = [
      { push: { branches: ["main"] } },
      { push: { tags: ["v*"] } },
      { pull_request: { types: ["closed"] } },
    ]
    for (const on of ["schedule", ...others]) assert.ok(!(await counts(on)), JSON.stringify(on))
  })

  it("leaves out what may fail, and what a condition rules out", async () => {
    const steps = [
      { run: "xo", "continue-on-error": true },
      { run: "tsd", if: "github.event_name == 'push' && needs.a.outputs.b" },
      { run: "knip", if: "${{ failure() || contains(github.event.pull_request.labels.*.name, 'all') }}" },
      { run: "oxlint", if: "${{ !cancelled() && steps.changed.outputs.any == 'true' }}" },
    ]
    assert.deepEqual(await added(workflow(steps)), ["oxlint"])
  })

  it("gives each step of a matrix once", async () => {
    const matrix = { os: ["ubuntu", "windows"], dir: ["a", "b"], include: [{ os: "ubuntu", dir: "c", soft: true }] }
    const job = { strategy: { matrix }, "runs-on": "${{ matrix.os }}", "continue-on-error": "${{ matrix.soft }}" }
    const { runs, left } = await plan({ ...node(), [CI]: workflow(["xo ${{ matrix.dir }}"], job) })
    assert.deepEqual([runs, left], [[TEST, "xo a", "xo b"], []])
  })

  it("says what needs secrets, services or another repository", async () => {
    const ci = workflow([{ run: "xo", env: { KEY: "${{ secrets.KEY }}" } }, "mocha db", "tsd"], {
      services: { db: {} },
    })
    ci.jobs.b = { uses: "org/shared/.github/workflows/a.yml@v1" }
    const { runs, left } = await plan({ ...node({ types: "tsc --noEmit" }), [CI]: ci })
    assert.deepEqual(runs, [TEST, "tsd", "npm run types"])
    assert.deepEqual(left, [
      "xo: it needs secrets",
      "mocha db: it needs its job's services",
      "org/shared/.github/workflows/a.yml: it is defined in another repository",
    ])
  })

  it("is followed into local workflows and actions, and knows some public actions", async () => {
    const files = {
      ...GO,
      [CI]: { on: "pull_request", jobs: { a: { uses: "./.github/workflows/b.yml", with: { to: "./x" } } } },
      ".github/workflows/b.yml": workflow(["go vet ${{ inputs.to }}", { uses: "./act" }], {}, { on: "workflow_call" }),
      "act/action.yml": { runs: { steps: [{ uses: "golangci/golangci-lint-action@v6", with: { args: "-v" } }] } },
    }
    assert.deepEqual(await runs(files), ["go test -v ./...", "go vet ./x", "golangci-lint run -v --fix=false"])
  })

  it("reads alike with a BOM and CRLF, and is named when it cannot be read", async () => {
    const text =
      "on: pull_request\njobs:\n  a:\n    steps:\n      - run: |\n          xo \\\n            src\n          tsd\n"
    assert.deepEqual(await added(`\uFEFF${text.replaceAll("\n", "\r\n")}`), ["xo src", "tsd"])
    for (const broken of ["on: [push", "on: &a [*a]"])
      assert.deepEqual((await plan({ ...node(), [CI]: broken })).left, [`${CI}: it is not valid YAML, or too large`])
  })
})

describe("a GitLab pipeline", () => {
  it("gives the jobs that a merge request must pass", async () => {
    const pipeline = `
include: [{ local: /ci/base.yml }, { template: Security/SAST.gitlab-ci.yml }]
types: { extends: .python, script: [!reference [.first, script], "mypy $SRC"] }
soft: { script: pylint a, allow_failure: true }
by-hand: { script: bandit a, when: manual }
on-main: { script: pyright, rules: [{ if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH }] }
on-tags: { script: pyflakes, only: [tags] }
on-request: { script: ruff check, rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }] }
`
    const base = ".python: { variables: { SRC: a.py }, before_script: [pip install .] }\n.first: { script: [flake8] }"
    const { runs, left } = await plan({ ...PYTHON, ".gitlab-ci.yml": pipeline, "ci/base.yml": base })
    assert.deepEqual(runs, [PYTEST, `flake8 ${NO_VENV}`, "mypy a.py", "ruff check --no-fix"])
    assert.deepEqual(left, ["Security/SAST.gitlab-ci.yml: it is defined in another repository"])
  })
})

describe("tox and nox", () => {
  const tox = `[tox]\nenvlist = py{311,312}, lint\n[testenv]\ncommands =\n  !lint: pytest {posargs}\n  lint: flake8 \\\n    {toxinidir}/a\n[testenv:types]\ncommands = mypy {posargs:a}\n`
  const nox = `import nox\nSRC = ["a", "b"]\n@nox.session\ndef lint(s):\n    s.install("ruff")\n    s.run("ruff", "check", *SRC)\n@nox.session(default=False)\ndef types(s):\n    s.run("mypy", *s.posargs)\n`

  it("give their default environments where there is no CI", async () => {
    assert.deepEqual(await runs({ ...PYTHON, "tox.ini": tox }), [PYTEST, `flake8 ./a ${NO_VENV}`])
    assert.deepEqual(await runs({ ...PYTHON, "noxfile.py": nox }), [PYTEST, "ruff check a b --no-fix"])
  })

  it("give those that CI names", async () => {
    const files = { ...PYTHON, "tox.ini": tox, "noxfile.py": nox }
    assert.deepEqual(await runs({ ...files, [CI]: workflow(["tox -e types", "nox -s types"]) }), [
      PYTEST,
      "mypy a",
      "mypy",
    ])
    const toml = '[tool.tox.env.types]\ncommands = [["pyright", "a"]]'
    assert.deepEqual(await runs({ ...PYTHON, "pyproject.toml": toml, [CI]: workflow(["uv run tox run -e types"]) }), [
      PYTEST,
      "pyright a",
    ])
  })
})

describe("a workspace's root", () => {
  const workspace = (scripts) => ({
    "package.json": { workspaces: ["p/*"], scripts },
    "p/a/package.json": { name: "a", scripts: { test: "jest", build: "tsc", lint: "xo" } },
    "p/b/package.json": { name: "b", scripts: { test: "jest", lint: "xo" } },
  })

  it("runs the tests itself when it builds first, and they run once", async () => {
    for (const scripts of [
      { pretest: "pnpm -r build", test: "pnpm -r test" },
      { build: "npm run build -ws", test: "npm run build && npm test --workspaces" },
    ])
      assert.deepEqual(await runs(workspace(scripts), ["p/a/a.js"]), [TEST])
  })

  it("lints only the packages that changed", async () => {
    const files = { ...workspace({ test: "turbo run test", lint: "turbo run lint" }), [CI]: workflow(["npm run lint"]) }
    assert.deepEqual(await runs(files, ["p/b/a.js"]), [`${TEST} in p/b`, "npm run lint in p/b"])
  })
})
