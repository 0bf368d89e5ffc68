import assert from "node:assert/strict"

// Mocha would otherwise load this as CommonJS, where the parser cannot find its grammars.
const { findTargets } = await import("../../src/core/grades/targets")

const AROUND = {
  "a.js": ["function f(n) {", "}"],
  "a.py": ["def f(n):", ""],
  "a.go": ["package a\nfunc f(n string) (bool, error) {", "}\n"],
  "a.rs": ["fn f(n: &str) -> Result<u8, E> {", "}"],
  "A.java": ["class A { void f(String n) {", "} }"],
}
const PROJECT = { paths: ["go.mod"], read: async (path) => (path === "go.mod" ? "module a" : null) }

async function isGradedWhenRun(path, before, after) {
  const [opening, closing] = AROUND[path]
  const text = `${opening}\r\n  ${after}\r\n${closing}`
  const lines = [
    { line: opening.split("\n").length + 1, removed: [`  ${before}`], replaces: `  ${before}`, isEarlier: false },
  ]
  const { files, others } = await findTargets([{ path, text, isUtf8: true, lines }], PROJECT)
  assert.deepEqual(others, [])
  return !files[0].targets[0].isInert
}

describe("a line with a message", () => {
  for (const [path, line] of Object.entries({
    "a.js": "if (n === 'tea') throw new Error(`no ${n} left`)",
    "a.py": 'if n == "tea": raise ValueError("no %s left" % n)',
    "a.go": 'return n == "tea", fmt.Errorf("no %s left", n)',
    "a.rs": 'find(n == "tea").ok_or(Error::new("no tea left"))',
    "A.java": 'if (n == "tea") throw new IllegalStateException("no " + n + " left");',
  }))
    it(`is graded in ${path} only if more than that message changed`, async () => {
      const reworded = line.replace("left", "in stock")
      assert.equal(await isGradedWhenRun(path, line, reworded), false)
      assert.equal(await isGradedWhenRun(path, line, reworded.replace("tea", "gin")), true)
      assert.equal(await isGradedWhenRun(path, line, reworded.replace("==", "!=")), true)
      assert.equal(await isGradedWhenRun(path, line, `  ${line}`), true)
    })
})
