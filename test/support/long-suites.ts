// Projects of many modules, each with its own file of tests that wait. `fee(n)` of module `i` is to give `n + i`.
import { availableParallelism } from "node:os"
import { range } from "es-toolkit"
import { linkOwnPackages, linkRunners } from "./node-runners"

export const MODULES = 15
export const TESTS_EACH = 4

const node = (script, preamble, prepare) => ({
  command: "npm test",
  prepare,
  fixed: { ".gitignore": "node_modules\n", "package.json": { type: "module", scripts: { test: script } } },
  filesOf: (i, sum, tests) => ({
    [`src/fee${i}.js`]: `export function fee(n) {\n  return ${sum}\n}\n`,
    [`test/fee${i}.test.js`]: `${preamble}import assert from "node:assert"\nimport { fee } from "../src/fee${i}.js"\n${tests}`,
  }),
  testOf: (i, n, ms) => `
it("adds ${i} to ${n}", async () => {
  await new Promise((resolve) => setTimeout(resolve, ${ms}))
  assert.equal(fee(${n}), ${n + i})
})
`,
  sumFailingAt: (i, n) => `n + ${i} * Number(n < ${n})`,
})

export const SUITES = {
  pytest: {
    tool: "pytest",
    command: "python3 -m pytest -q",
    fixed: { ".gitignore": "__pycache__\n.pytest_cache\n", "pytest.ini": "[pytest]\n", "shop/__init__.py": "" },
    filesOf: (i, sum, tests) => ({
      [`shop/fee${i}.py`]: `def fee(n):\n    return ${sum}\n`,
      [`tests/test_fee${i}.py`]: `import time\n\nfrom shop.fee${i} import fee\n${tests}`,
    }),
    testOf: (i, n, ms) =>
      `\n\ndef test_adds_${i}_to_${n}():\n    time.sleep(${ms / 1000})\n    assert fee(${n}) == ${n + i}\n`,
    sumFailingAt: (i, n) => `n + ${i} * (n < ${n})`,
  },
  mocha: node("mocha --timeout 9000 test/", "", linkOwnPackages),
  vitest: {
    ...node("vitest run", 'import { it } from "vitest"\n', linkRunners),
    atOnce: Math.max(1, availableParallelism() - 1),
  },
  Go: {
    tool: "go",
    command: "go test -count=1 ./...",
    fixed: { "go.mod": "module shop\n\ngo 1.19\n" },
    filesOf: (i, sum, tests) => ({
      [`fee${i}.go`]: `package shop\n\nfunc Fee${i}(n int) int {\n\treturn ${sum}\n}\n`,
      [`fee${i}_test.go`]: `package shop\n\nimport (\n\t"testing"\n\t"time"\n)\n${tests}`,
    }),
    testOf: (i, n, ms) => `
func TestAdds${i}To${n}(t *testing.T) {
	time.Sleep(${ms} * time.Millisecond)
	if got := Fee${i}(${n}); got != ${n + i} {
		t.Errorf("got %d, want ${n + i}", got)
	}
}
`,
    sumFailingAt: (i, n) => `n + ${i}*(1-n/${n})`,
  },
  Cargo: {
    tool: "cargo",
    command: "cargo test",
    atOnce: availableParallelism(),
    fixed: {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": range(1, MODULES + 1)
        .map((i) => `pub mod fee${i};\n`)
        .join(""),
    },
    filesOf: (i, sum, tests) => ({
      [`src/fee${i}.rs`]: `pub fn fee(n: i32) -> i32 {\n    ${sum}\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n${tests}}\n`,
    }),
    testOf: (i, n, ms) => `
    #[test]
    fn adds_${i}_to_${n}() {
        std::thread::sleep(std::time::Duration::from_millis(${ms}));
        assert_eq!(fee(${n}), ${n + i});
    }
`,
    sumFailingAt: (i, n) => `n + ${i} * (1 - n / ${n})`,
  },
}

const KEEP_BUSY = `import hashlib
import threading
import time


def keep_busy(seconds, cores=${availableParallelism()}):
    end = time.process_time() + seconds * cores

    def work():
        while time.process_time() < end:
            hashlib.sha256(bytes(1 << 20))

    threads = [threading.Thread(target=work) for _ in range(cores)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
`

/** pytest again, with tests that use every core for as long as the others wait. */
export const BUSY = {
  ...SUITES.pytest,
  fixed: { ...SUITES.pytest.fixed, "shop/load.py": KEEP_BUSY },
  filesOf: (i, sum, tests) => SUITES.pytest.filesOf(i, sum, `from shop.load import keep_busy\n${tests}`),
  testOf: (i, n, ms) => SUITES.pytest.testOf(i, n, ms).replace("time.sleep", "keep_busy"),
}

/** Every module is wrong for the first number that its tests leave out. The tests wait for `suiteMs` in all. */
export function longSuite({ fixed, filesOf, testOf, sumFailingAt, atOnce = 1 }, suiteMs) {
  const ms = Math.round((suiteMs * atOnce) / (MODULES * TESTS_EACH))
  const moduleOf = (i, sum, tests) =>
    filesOf(
      i,
      sum,
      range(tests)
        .map((n) => testOf(i, n, ms))
        .join(""),
    )
  const modules = range(1, MODULES + 1).map((i) => moduleOf(i, sumFailingAt(i, TESTS_EACH), TESTS_EACH))
  return {
    files: Object.assign({ "README.md": "# Shop\n" }, fixed, ...modules),
    fixWithTest: (i) => moduleOf(i, `n + ${i}`, TESTS_EACH + 1),
    fixAlone: (i) => moduleOf(i, `n + ${i}`, TESTS_EACH),
    breakTests: (i) => moduleOf(i, `n - ${i}`, TESTS_EACH),
  }
}
