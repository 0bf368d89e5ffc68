import assert from "node:assert/strict"
import { parallax } from "../support/cli"
import "../support/engine"
import { openPullRequest } from "../support/github"
import { makeProject } from "../support/project"
import { ADDING, shop, shopCode, SOURCE, TEST } from "../support/shop"

const SEES_NO_TOKEN = `require("node:test")("has no token", () => require("node:assert").ok(!process.env.GITHUB_TOKEN))\n`

/** Three commits, of which the second changes an expectation. */
function branchOfShop() {
  const project = makeProject(shop({ "test/token.test.js": SEES_NO_TOKEN }))
  project.git("checkout", "-q", "-b", "feature")
  const refund = { "src/refund.js": "exports.refund = (price) => {\n  return -price\n}\n" }
  for (const files of [refund, ADDING, { "README.md": "# Shop\n" }]) {
    project.write(files)
    project.commit()
  }
  return project
}

describe("a pull request", function () {
  this.timeout(300_000)

  it("is red with a question, green once approved and after a rebase, and red again for a later skip", async () => {
    const project = branchOfShop()
    const { run, review } = await openPullRequest(project)
    for (const login of ["author", "reader", "stranger"]) review(login, "APPROVED")
    for (const state of ["APPROVED", "CHANGES_REQUESTED"]) review("writer", state)
    const asked = await run()
    assert.equal(asked.code, 1, asked.log)
    assert.match(
      asked.summary,
      /^### Parallax: Needs your OK · 1 of 2 lines tested\n[^]*Waits for an OK[^]*- .*15\)\n +\+ .*8\)/,
    )
    assert.match(asked.log, /^::error title=Parallax,file=test\/shop.test.js,line=6::question [0-9a-f]{32}/m)
    assert.match(asked.log, /^::warning title=Parallax,file=src\/refund.js,line=2::No test runs/m)

    for (let page = 0; page < 100; page++) review("reader", "COMMENTED")
    for (const state of ["APPROVED", "COMMENTED"]) review("writer", state)
    const approved = await run({ event: "pull_request_review" })
    assert.equal(approved.code, 0, approved.log)
    assert.match(approved.summary, /^### Parallax: Verified[^]*Approved by writer/)

    project.git("checkout", "-q", "main")
    project.write({ "src/other.js": "exports.other = 1\n" })
    project.commit()
    project.git("rebase", "-q", "main", "feature")
    const rebased = await run()
    assert.equal(rebased.code, 0, rebased.log)
    assert.doesNotMatch(rebased.summary, /other\.js/)

    project.write({ "test/token.test.js": SEES_NO_TOKEN.replace('")("', '").skip("') })
    project.commit()
    const skipped = await run()
    assert.equal(skipped.code, 1, skipped.log)
    assert.match(skipped.summary, /Approved by writer\. test\/shop[^]*Waits for an OK\. test\/token/)
  })

  it("has an approval cover neither a test of the same title, nor a new base", async () => {
    const guests = (suite, mark) =>
      `describe("${suite}", () => {\n  it${mark}("rejects guests", () => assert.ok(true))\n})\n`
    const tests = (first, second) => ({
      "test/rights.test.js": `const { describe, it } = require("node:test")\nconst assert = require("node:assert")\n${guests("export", first)}${guests("delete", second)}`,
    })
    const project = makeProject(shop(tests("", "")))
    project.git("checkout", "-q", "-b", "feature")
    const { run, review, changeBase } = await openPullRequest(project)
    const push = (files) => (project.write(files), project.commit())
    push(tests(".skip", ""))
    review("writer", "APPROVED")
    push(tests(".skip", ".skip"))
    assert.match((await run()).summary, /Needs your OK[^]*Approved by writer[^]*Waits for an OK/)
    review("writer", "APPROVED")
    changeBase()
    assert.doesNotMatch((await run()).summary, /Approved by/)
  })

  it("stays red where its check fails, its event is unsafe or its reviews cannot be read", async () => {
    const project = branchOfShop()
    const { run, review } = await openPullRequest(project)
    review("writer", "APPROVED")
    const unsafe = await run({ event: "pull_request_target" })
    assert.deepEqual([unsafe.code, /token that can write/.test(unsafe.log)], [2, true])
    const unread = await run({ token: "expired" })
    assert.deepEqual([unread.code, /status 401.*pull-requests: read/.test(unread.log)], [2, true])
    project.write({ [SOURCE]: shopCode('{ throw new Error("\\n::notice::<img src=x> @everyone") }') })
    project.commit()
    review("writer", "APPROVED")
    const failed = await run()
    assert.deepEqual([failed.code, /^### Parallax: Failed/.test(failed.summary)], [1, true])
    assert.doesNotMatch(failed.summary, /[^\\]<img|@everyone/)
    assert.doesNotMatch(failed.log.replace(/^::stop-commands::(\S+)\n[^]*\n::\1::/, ""), /^::notice::/m)
  })

  it("has its questions answered by id in any CI, but not by an agent", async () => {
    const { root } = branchOfShop()
    const gate = (args, env = {}) => parallax(root, ["gate", "--range", "main...feature", "--rerun", ...args], env)
    const { code, json } = await gate(["--json", "--approve", "0".repeat(32)])
    const [{ id, path, line, before, after }] = json.questions
    assert.deepEqual([code, path, line, /15/.test(before), /8/.test(after)], [1, TEST, 6, true, true])
    assert.match(json.reason, /1 question waits for a person/)
    assert.equal((await gate(["--approve", id], { PARALLAX_SESSION_ID: "ses_a" })).code, 2)
    assert.equal((await gate(["--approve", "0".repeat(32), "--approve", id])).code, 0)
  })

  it("gets a report on the work that is in the files, and on no other", async () => {
    const project = branchOfShop()
    const report = async () => (await parallax(project.root, ["trace", "--pr", "--base", "main"])).stdout
    project.write({ "README.md": null, "src/refund.js": "exports.refund = (price) => {\n  return 0 - price\n}\n" })
    const whole = await report()
    assert.match(whole, /Needs your OK[^]*Questions[^]*refund.js:2 is untested[^]*pass: node --test[^]*Files/)
    assert.doesNotMatch(whole, /README/)
    project.git("checkout", "-q", "main", "--", ".")
    project.write({ "src/refund.js": null })
    assert.match(await report(), /No file differs/)
  })
})
