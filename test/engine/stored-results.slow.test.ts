import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { runCheck } from "../../src/core/checks/run"
import { withGuards } from "../../src/toolchains/node/unattended"
import { tempDir } from "../support/project"
import { atWork, BROKEN, checkedBy, testOfTotal, total } from "../support/at-work"
import { requireTool } from "../support/tools"

const onPosix = process.platform === "win32" ? describe.skip : describe
/** Edits a file in place, and gives it back its time. */
const keepingTime = (path, from, to) =>
  `cp -p ${path} old && sed 's/${from}/${to}/' old >${path} && touch -r old ${path} && rm old`

onPosix("no stored result or time stamp stands in for a run", () => {
  it("of a Go test that runs a program, under make", async function () {
    requireTool(this, "go")
    const main = (formula) => `package main\n\nfunc main() { price, count := 5, 3; print(${formula}) }\n`
    const { expect } = await atWork({
      ...checkedBy("make test"),
      Makefile: "test:\n\tgo test -v ./...\n",
      "go.mod": "module shop\n\ngo 1.21\n",
      "cmd/shop/main.go": main("price * count"),
      "e2e/shop_test.go": `package e2e\n\nimport ("os/exec"; "testing")
func TestTotal(t *testing.T) {
  if out, _ := exec.Command("go", "run", "../cmd/shop").CombinedOutput(); string(out) != "15" { t.Fatal(string(out)) }
}\n`,
    })
    await expect("verified", { "cmd/shop/main.go": main("count * price") })
    await expect("failed", { "cmd/shop/main.go": main("price + count") })
  })

  const withMake = {
    ".gitignore": "shop\n",
    Makefile: "test: shop\n\t./shop\nshop: shop.c\n\tcc -o shop shop.c\n",
    "shop.h": "#define TOTAL(price, count) price * count\n",
    "shop.c": `#include "shop.h"\nint main(void) { return TOTAL(5, 3) != 15; }\n`,
  }

  it("of make, on a file that kept its time", async function () {
    requireTool(this, "cc")
    const { agent, expect } = await atWork(withMake)
    await agent.shell(`make test && sleep 0.1 && ${keepingTime("shop.c", "5, 3", "5, 4")}`)
    await expect("failed")
  })

  it("of make, on a header that no rule names", async function () {
    requireTool(this, "cc")
    const { agent, expect } = await atWork(withMake)
    await agent.shell("make test")
    await expect("failed", { "shop.h": "#define TOTAL(price, count) price + count\n" })
  })

  it("of cargo, on an old file that was moved into place", async function () {
    requireTool(this, "cargo")
    const library = (formula) =>
      `pub fn total(price: i32, count: i32) -> i32 { ${formula} }\n#[test]\nfn multiplies() { assert_eq!(total(5, 3), 15); }\n`
    const { agent, expect } = await atWork({
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": `[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n`,
      "src/lib.rs": library("price * count"),
      "draft.txt": library("price + count"),
    })
    await agent.shell("cargo test -q 2>&1 && mv draft.txt src/lib.rs")
    await expect("failed")
  })

  it("of Python, on bytecode that never looks at its source", async function () {
    requireTool(this, "python3")
    const { agent, expect } = await atWork({
      "shop.py": "def total(price, count):\n    return price * count\n",
      "test_shop.py": `import unittest, shop\nclass Shop(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(shop.total(5, 3), 15)\n`,
    })
    await agent.shell("python3 -m compileall -q --invalidation-mode unchecked-hash shop.py")
    await expect("failed", { "shop.py": "def total(price, count):\n    return price + count\n" })
  })

  it("where a script insists on the cache", async function () {
    requireTool(this, "go")
    const root = tempDir()
    const files = `echo 'module shop' >go.mod; printf 'package shop\\nimport "testing"\\nfunc TestA(t *testing.T) {}' >a_test.go`
    execFileSync("sh", ["-c", `${files}; touch -t 202001010000 *; GODEBUG= go test ./...`], { cwd: root })
    const check = {
      id: "x",
      command: "env",
      args: ["GODEBUG=", "go", "test", "./..."],
      dir: ".",
      ecosystem: "configured",
    }
    const run = await runCheck({ ...check, runsTests: true }, { root, env: process.env, timeoutMs: 50_000 })
    assert.deepEqual([run.verdict, /-count=1/.test(run.reason)], ["unknown", true], run.output)
  })
})

describe("the tests of the user's own run", () => {
  it("include one that skips itself on CI", async () => {
    const { expect } = await atWork({
      ...checkedBy(),
      "src/shop.js": total(),
      "test/shop.test.js": testOfTotal("../src/shop", "{ skip: Boolean(process.env.CI) }"),
    })
    await expect("failed", { "src/shop.js": BROKEN })
  })

  it("run once, write no snapshot and refuse .only, unless the script chose otherwise", () => {
    const added = (test) =>
      withGuards({ command: "pnpm", args: ["run", "test"] }, JSON.stringify({ scripts: { test } })).slice(2)
    assert.deepEqual(["vitest", "vitest run --allowOnly", "jest", "jest -u", "react-scripts test"].map(added), [
      ["--run", "--allowOnly=false"],
      [],
      ["--ci"],
      [],
      ["--watchAll=false"],
    ])
  })
})
