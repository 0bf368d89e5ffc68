import assert from "node:assert/strict"
import { fileKind, isTestFile, languageOf } from "../../../src/toolchains/file-kinds"

const words = (text) => text.trim().split(/\s+/)

const RUN_BY_A_RUNNER = words(`
  a.test.js src/a.spec.tsx test/a.js test/unit/deep/a.mjs src/__tests__/a.ts test.js test-sum.js spec/a.js
  test/unit/snapshots/a.test.ts test/utils.test.js test_a.py pkg/a_test.py tests/testcalc.py shop/tests.py a_test.go
  tests/api.rs crates/a/tests/it/main.rs src/test/java/a/CalcTest.java App.Tests/CalcTests.cs spec/a_spec.rb`)
const TEST_SUPPORT = words(`
  test/helpers.js test/support/project.ts test/fixtures/a.test.js test/fixtures/app/package.json conftest.py
  tests/__init__.py tests/testutils.py src/__mocks__/fs.js src/__snapshots__/a.test.js.snap pkg/testdata/in.txt
  tests/common/mod.rs tests/expected.log test/golden.md src/test/resources/a.xml jest.setup.js fixtures/a.json
  app/src/androidTest/java/Rule.java`)

const KINDS = {
  test: [...RUN_BY_A_RUNNER, ...TEST_SUPPORT],
  source: words(`
    index.js src/reports/x.ts src/build/x.js src/coverage/x.ts lib/dist/x.js build/release.js reports/monthly.py
    packages/dist/src/a.ts src/latest.js src/contest.py src/test-runner.js src/abTest/x.ts src/openapi-spec.ts
    src/main/java/ABTest.java engine/snapshots/store.ts src/fixtures/match.ts docs/conf.py a.css run.sh src/history.js`),
  check: words(`
    package.json a/tsconfig.build.json .npmrc .mocharc.yml jest.config.js vitest.workspace.ts vite.config.mts Makefile
    eslint.config.mjs pyproject.toml setup.py pytest.ini requirements-dev.txt Cargo.toml .cargo/config.toml go.mod
    pom.xml build.gradle.kts gradlew App/App.csproj justfile build/rules.mk test/tsconfig.json pnpm-workspace.yaml`),
  docs: words("README.md LICENSE CHANGELOG.txt docs/a.rst docs/shot.png spec/format.md build/README.md"),
  data: words(
    "package-lock.json pnpm-lock.yaml yarn.lock Cargo.lock go.sum uv.lock a.json Dockerfile src/reports/a.json",
  ),
  output: words(`
    coverage/lcov.info coverage/index.html coverage/sorter.js debug.log junit.xml a.tsbuildinfo dist/a.js .coverage
    tests/__pycache__/a.pyc .pytest_cache/v/x target/debug/app target/surefire-reports/TEST-a.xml reports/run.json
    node_modules/a/package.json e2e/test-results/trace.zip`),
}

describe("file kinds", () => {
  for (const [kind, paths] of Object.entries(KINDS)) {
    it(`knows ${kind} files`, () => {
      const wrong = paths.filter((path) => fileKind(path) !== kind).map((path) => `${path}: ${fileKind(path)}`)
      assert.deepEqual(wrong, [])
    })
  }

  it("tells tests from their helpers and fixtures", () => {
    assert.deepEqual([...RUN_BY_A_RUNNER, ...TEST_SUPPORT, ...KINDS.source].filter(isTestFile), RUN_BY_A_RUNNER)
  })

  it("names languages by extension", () => {
    assert.deepEqual(words("a.MJS b.d.ts c.py d.json Makefile").map(languageOf), [
      "javascript",
      "typescript",
      "python",
      null,
      null,
    ])
  })
})
