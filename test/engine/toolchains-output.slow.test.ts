import assert from "node:assert/strict"
import { runCheck } from "../../src/core/checks/run"
import { makeProject } from "../support/project"
import { requireTool } from "../support/tools"

/** Through `env`, a runner is called as a script would call it, and only its text is read. */
async function run(context, line, files, ecosystem = "configured") {
  const [command, ...args] = line.split(" ")
  requireTool(context, command === "env" ? args[0] : command)
  const { root } = makeProject(files, { git: false })
  const check = { id: "check", command, args, dir: ".", ecosystem, runsTests: true }
  const { report, failures, ...rest } = await runCheck(check, { root, env: process.env, timeoutMs: 100_000 })
  return {
    ...rest,
    report,
    tests: report?.tests.map(({ name, status }) => `${name} ${status}`).sort(),
    failures: failures.map(({ test = "", file, line = "" }) => `${test} ${file}:${line}`.trim()).sort(),
  }
}

describe("what a runner reports", () => {
  const SPEC = `RSpec.describe "Cart" do\n  context("empty") { it("is free") {} }\n  it "waits"\n  it("raises") {\n raise "né \\xff" }\nend\n`

  it("has RSpec's groups, pending examples and errors", async function () {
    const { tests, failures, report } = await run(this, "rspec", { "spec/a_spec.rb": SPEC })
    assert.deepEqual(tests, ["Cart > empty > is free passed", "Cart > raises failed", "Cart > waits skipped"])
    assert.deepEqual([failures, report.complete], [["Cart > raises spec/a_spec.rb:5"], true])
    const { counts } = (await run(this, "env rspec", { "spec/a_spec.rb": SPEC })).report
    assert.deepEqual(counts, report.counts)
  })

  it("is incomplete when an example exits, or a spec does not load", async function () {
    const exits = await run(this, "rspec", { "spec/a_spec.rb": `RSpec.describe("a") { it("exits") { exit 0 } }` })
    assert.deepEqual([exits.verdict, exits.report.complete], ["pass", false])
    const broken = await run(this, "rspec", { "spec/a_spec.rb": `require "absent"` })
    assert.deepEqual([broken.verdict, broken.report.complete, broken.failures], ["fail", false, ["spec/a_spec.rb:"]])
  })

  it("leaves out the tests that a minitest test runs itself", async function () {
    const code = `require "minitest/autorun"
      class Inner < Minitest::Test; def fails = flunk; end
      describe("Cart") { it("runs one") { refute Inner.new("fails").run.passed? } }`
    const { tests, report } = await run(this, "ruby a.rb", { "a.rb": code })
    assert.deepEqual([tests, report.complete], [["Cart > runs one passed"], true])
    assert.deepEqual((await run(this, "env ruby a.rb", { "a.rb": code })).report.counts, report.counts)
  })

  it("is unknown when a gem is not installed", async function () {
    const { verdict, reason } = await run(this, "bundle exec rspec", { Gemfile: `gem "absent"\n` })
    assert.deepEqual(
      [verdict, reason],
      ["unknown", `Some gems of the Gemfile are not installed. Run "bundle install".`],
    )
  })

  it("is unknown when Composer has installed nothing", async function () {
    const files = { "composer.json": { "require-dev": { "phpunit/phpunit": "^9" } }, "tests/ATest.php": "" }
    const { verdict, reason } = await run(this, "phpunit tests", files, "php")
    assert.equal(verdict, "unknown")
    assert.match(reason, /composer install/)
  })

  it("has PHPUnit's data sets, and passes a test that only asserts nothing", async function () {
    const files = {
      "tests/CartTest.php": `<?php namespace Shop; class CartTest extends \\PHPUnit\\Framework\\TestCase {
        function testRisky() {}
        function testLater() { $this->markTestIncomplete(); }
        /** @dataProvider rows */
        function testRows($n) { $this->assertSame(1, $n); }
        static function rows() { return [[1], "two" => [2]]; } }`,
    }
    const { tests, failures, report } = await run(this, "phpunit tests", files)
    assert.deepEqual(tests, [
      "CartTest > testLater skipped",
      "CartTest > testRisky passed",
      `CartTest > testRows["two"] failed`,
      "CartTest > testRows[#0] passed",
    ])
    assert.deepEqual(failures, [`CartTest > testRows["two"] tests/CartTest.php:5`])
    assert.deepEqual((await run(this, "env phpunit tests", files)).report.counts, report.counts)
  })

  it("names each of Bun's tests once, and a file that does not load", async function () {
    const { tests, failures, report } = await run(this, "bun test", {
      "a.test.ts": `for (let n = 0; n < 30; n++) test("row " + n, () => {})
        describe("cart", () => { test.todo("later"); test("throws", () => { throw new Error("no") }) })`,
      "b.test.ts": `import "./absent"`,
    })
    assert.deepEqual(tests.slice(0, 3), ["cart > later skipped", "cart > throws failed", "row 0 passed"])
    assert.deepEqual([tests.length, report.counts], [32, { passed: 30, failed: 1, skipped: 1 }])
    assert.deepEqual([failures, report.complete], [["b.test.ts:", "cart > throws a.test.ts:2"], false])
  })

  for (const line of ["deno test", "deno test --parallel"]) {
    it(`has the steps of ${line}, and a file that does not load`, async function () {
      const { tests, failures, report } = await run(this, line, {
        "a_test.js": `Deno.test("cart", async (t) => {
          await t.step("talks", () => console.log("fake ... ok (1ms)"))
          await t.step("throws", () => { throw new Error("no") }) })`,
        "b_test.js": `throw new Error("load")`,
      })
      assert.deepEqual(tests, ["cart > talks passed", "cart > throws failed", "cart failed"])
      assert.deepEqual([failures, report.complete], [["b_test.js:1", "cart > throws a_test.js:3"], false])
    })
  }

  it("gives a type error under Deno its line", async function () {
    const { verdict, failures } = await run(this, "deno test", { "a_test.ts": `\nconst a: number = ""\n` })
    assert.deepEqual([verdict, failures], ["fail", ["a_test.ts:2"]])
  })
})
