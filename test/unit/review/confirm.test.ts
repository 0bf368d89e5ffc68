import assert from "node:assert/strict"
import { createTwoFilesPatch } from "diff"
import fc from "fast-check"
import { matchesAny } from "../../../src/core/gate/patterns"
import { patched } from "../../../src/core/review/proposals"
import { matchesWildcard } from "../../../src/core/verify/permission"
import { askBeforeEdits, wildcardsOf } from "../../../src/opencode/plugin/ask-rules"

const PATHS = ["a.sql", "a.js", "db/a.sql", "db/b.js", "db/x/c.sql", "src/a.sql", "src/db/a.js", "src/v1.js", ".env"]
const GLOBS = ["*.sql", "db/", "db/**/*.sql", "**/db/*.js", ".env", "src/v[0-9].js", "*.{js,sql}"]
const decide = (rules, path) => rules.findLast(([pattern]) => matchesWildcard(path, pattern))?.[1]

describe("confirmPatterns as OpenCode's rules", () => {
  it("turn only allow into ask, and do so for every file that matches", () => {
    const pattern = fc.constantFrom("*", "*.sql", "db/*", "src/*", "db/a.sql", "*a*", "?.js")
    const rules = fc.dictionary(pattern, fc.constantFrom("allow", "ask", "deny"), { maxKeys: 3 })
    const property = fc.property(rules, rules, fc.subarray(GLOBS, { minLength: 1 }), (global, own, globs) => {
      const config = { permission: { edit: global }, agent: { build: { permission: { edit: own } } } }
      const wildcards = globs.flatMap((glob) => wildcardsOf(glob, ""))
      const inForce = () => [{ "*": "allow" }, global, config.agent.build.permission.edit].flatMap(Object.entries)
      const before = inForce()
      askBeforeEdits(config, wildcards)
      for (const path of PATHS) {
        const asks = wildcards.some((one) => matchesWildcard(path, one))
        assert.ok(asks || !matchesAny(path, globs), path)
        assert.equal(decide(inForce(), path), decide(before, path) === "allow" && asks ? "ask" : decide(before, path))
      }
    })
    fc.assert(property, { seed: 4, numRuns: 300 })
  })

  it("leave an agent that may not edit as it is", () => {
    const config = { agent: { plan: {}, auditor: { permission: { "*": "deny", read: "allow" } } } }
    askBeforeEdits(config, ["*.sql"])
    assert.deepEqual(config.agent.plan, {})
    assert.deepEqual(config.agent.auditor.permission.edit, { "*.sql": "ask", "*": "deny" })
    assert.equal(decide(Object.entries(config.agent.auditor.permission.edit), "a.sql"), "deny")
  })

  it("are relative to the top of the repository", () => {
    assert.deepEqual(wildcardsOf(".env", "app"), ["app/.env", "app/*/.env"])
  })
})

describe("the text of a proposed edit", () => {
  const patchOf = (before, after) => createTwoFilesPatch("a", "a", before, after)

  it("gets back the indent that OpenCode removed", () => {
    const before = `class A\n${"    x\n".repeat(5)}    old\n${"    y\n".repeat(5)}end\n`
    const after = before.replace("    old", "      new")
    assert.equal(patched(before, patchOf(before, after).replace(/^([ +-]) {4}/gm, "$1")), after)
  })

  it("is right for a new and for an emptied file, and null for a patch of other text", () => {
    assert.equal(patched("", patchOf("", "a\nb\n")), "a\nb\n")
    assert.equal(patched("a\r\n", patchOf("a\r\n", "")), "")
    assert.equal(patched("c\n", patchOf("a\n", "b\n")), null)
  })
})
