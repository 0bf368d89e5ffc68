import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { readdirSync } from "node:fs"
import { delimiter } from "node:path"
import { discoverChecks } from "../../src/core/checks/discover"
import { failureExcerpt } from "../../src/core/checks/excerpt"
import { narrowCheck } from "../../src/core/checks/narrow"
import { readJUnit } from "../../src/core/checks/reports"
import { runCheck } from "../../src/core/checks/run"
import { commandLine } from "../../src/protocol/checks"
import { toolchainOf, TOOLCHAINS } from "../../src/toolchains"
import { fileKind, isTestFile } from "../../src/toolchains/file-kinds"
import { makeProject, tempDir } from "../support/project"
import { buggy, OWN_TOOLS, SAMPLES } from "../support/toolchain-samples"
import { requireTool } from "../support/tools"
import { snapshot } from "../unit/checks/snapshot"
import { read } from "../unit/reports/recordings"

const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}${OWN_TOOLS}`, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" }

async function discovered(files) {
  const { root } = makeProject(files, { git: false })
  const { checks } = await discoverChecks(snapshot(files), [], undefined)
  assert.equal(checks.length, 1)
  const run = (check = checks[0], options = {}) => runCheck(check, { root, env, timeoutMs: 110_000, ...options })
  return { root, check: checks[0], run }
}

const outcomes = ({ report }) => report.tests.map((test) => `${/good|bad/.exec(test.name)} ${test.status}`).sort()

function keepsContract(toolchain, sample) {
  const { tool, command, manifest, source, good, bad } = sample
  const files = buggy(sample, good, bad)

  it("finds the check for a changed source file", async () => {
    const { checks, uncovered } = await discoverChecks(snapshot(files), [source[0]], undefined)
    assert.deepEqual([checks.map(commandLine), uncovered], [[command], []])
    assert.equal(toolchainOf(checks[0]), toolchain)
    assert.ok(checks[0].runsTests)
  })

  it("tells source, tests, manifests and lockfiles apart", () => {
    const paths = [source[0], good[0], bad[0], manifest]
    assert.deepEqual(paths.map(fileKind), ["source", "test", "test", "check"])
    assert.deepEqual(paths.filter(isTestFile), [good[0], bad[0]])
    for (const lockfile of toolchain.files.lockfiles ?? []) assert.equal(fileKind(lockfile), "data")
  })

  if (!tool) {
    return it("reads a pass and a failure from what its runner writes", async () => {
      const { root, check } = await discovered(files)
      if (sample.printed) assert.deepEqual(read(sample.printed).report.counts, { passed: 1, failed: 1, skipped: 0 })
      if (!check.junit) return assert.ok(sample.printed)
      const reading = readJUnit([sample.junit], { root, dir: "." })
      assert.deepEqual([outcomes(reading), reading.failures[0].file], [["bad failed", "good passed"], bad[0]])
    })
  }

  it("names a pass and a failure, shows the failure, and runs one file alone if it can", async function () {
    requireTool(this, tool)
    const { root, check, run } = await discovered(files)
    sample.prepare?.({ root })
    const whole = await run()
    assert.deepEqual([whole.verdict, outcomes(whole)], ["fail", ["bad failed", "good passed"]], whole.output)
    assert.match(failureExcerpt(whole, 800), /\b41\b/)

    const narrowed = await narrowCheck(check, snapshot(files), [good[0]])
    if (!toolchain.run?.narrow) return assert.equal(narrowed, null)
    const part = await run(narrowed)
    assert.equal(part.verdict, "pass", part.output)
    assert.deepEqual(
      part.report.tests,
      whole.report.tests.filter(({ status }) => status === "passed"),
    )
  })
}

describe("the contract of a toolchain", () => {
  it("has a sample for each", () =>
    assert.deepEqual(
      Object.keys(SAMPLES),
      TOOLCHAINS.map(({ name }) => name),
    ))

  for (const toolchain of TOOLCHAINS) {
    for (const [runner, sample] of Object.entries(SAMPLES[toolchain.name] ?? {}))
      describe(`${toolchain.name}, under ${runner},`, () => keepsContract(toolchain, sample))
  }
})

describe("a runner's own ways", () => {
  it("takes pytest's exit code 5 as a run with no tests", async function () {
    requireTool(this, "pytest")
    const result = await (await discovered({ "test_a.py": "import pytest" })).run()
    assert.deepEqual([result.verdict, result.report.counts], ["pass", { passed: 0, failed: 0, skipped: 0 }])
    assert.equal(
      (await (await discovered({ "test_a.py": "import os\ndef test_a(): os._exit(5)" })).run()).verdict,
      "fail",
    )
  })

  it("uses the real root's virtual environment, and is unknown when pytest is not in it", async function () {
    requireTool(this, "python3")
    const dependenciesRoot = tempDir()
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: dependenciesRoot })
    const { check, run } = await discovered({ "api/pytest.ini": "", "api/test_a.py": "" })
    const result = await run(check, { dependenciesRoot })
    assert.equal(result.verdict, "unknown")
    assert.ok(result.reason.startsWith(`pytest is not installed for ${dependenciesRoot}`), result.reason)
  })

  it("compiles Python without writing to the tree or judging a virtual environment", async function () {
    requireTool(this, "python3")
    const files = { "setup.py": "", ".venv/a.py": "(", "myenv/lib/site-packages/a.py": "(" }
    const { root, run } = await discovered(files)
    assert.equal((await run()).verdict, "pass")
    assert.deepEqual(readdirSync(root).sort(), [".venv", "myenv", "setup.py"])
    assert.equal((await (await discovered({ ...files, "pkg/a.py": "(" })).run()).verdict, "fail")
  })

  it("tells a failing Make target from one whose tool is missing", async function () {
    requireTool(this, "make")
    assert.equal((await (await discovered({ Makefile: "test:\n\tfalse" })).run()).verdict, "fail")
    assert.equal((await (await discovered({ Makefile: "test:\n\tno-such-tool" })).run()).verdict, "unknown")
  })
})
