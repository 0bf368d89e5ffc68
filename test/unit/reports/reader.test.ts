import assert from "node:assert/strict"
import { symlinkSync } from "node:fs"
import { join } from "node:path"
import fc from "fast-check"
import { readJUnit } from "../../../src/core/checks/reports"
import { MAX_FAILURES, MAX_TESTS } from "../../../src/toolchains/shared/tally"
import { Failure, TestReport } from "../../../src/protocol/checks"
import { tempDir } from "../../support/project"
import { outline, read, recording, RECORDINGS } from "./recordings"

const where = { root: "/project", dir: "." }
const nothing = { report: null, failures: [] }

describe("the output reader", () => {
  it("takes ordinary output for no runner's", () => {
    for (const text of [
      "",
      "ok\nok 1 file written\nnot ok yet\n",
      "1..5\n",
      "Build\n  ✔ compiled\n  - skipped step\n  1) first\n✔ Done (1.2ms)\n",
      "\n> app@1.0.0 test\n> node check.js\n\n\n  ✔ compiled\n",
      "PASS test/a.test.js\nFAIL test/b.test.js\nPASS\nFAIL\n",
      "running 3 tests\nall fine\n3 passed\nTests: 3 passed\nOK\n",
      "connecting (db.local) ... ok\n",
      "panic: not really\n",
    ]) {
      assert.deepEqual(read(text), nothing, text)
    }
  })

  it("sums any two runs, of one runner or of two", () => {
    const names = "node-tap node-spec tape mocha jest-verbose vitest pytest-q pytest-v unittest cargo go-v".split(" ")
    for (const first of names) {
      for (const second of names) {
        const [a, b] = [first, second].map((name) => read(recording(name)))
        const both = read([recording(first), recording(second)])
        const label = `${first}, then ${second}`
        for (const [status, count] of Object.entries(both.report.counts)) {
          assert.equal(count, a.report.counts[status] + b.report.counts[status], label)
        }
        for (const part of ["tests", "failures"]) {
          const expected = [...outline(a)[part], ...outline(b)[part]]
          assert.deepEqual(new Set(outline(both)[part]), new Set(expected), label)
        }
        assert.equal(both.report.complete, a.report.complete && b.report.complete, label)
      }
    }
  })

  it("does not let a later run hide one that was cut short", () => {
    for (const [cut, whole] of [
      ["node-tap-direct-exit", "node-tap-exit"],
      ["node-spec-direct-exit", "node-spec-exit"],
      ["pytest-exit", "pytest-v"],
      ["pytest-exit", "pytest-q"],
      ["unittest-exit", "unittest-v"],
      ["cargo-exit", "cargo"],
      ["go-exit", "go-v"],
    ]) {
      assert.equal(read([recording(cut), recording(whole)]).report.complete, false, cut)
    }
  })

  it("reads the same with CRLF, in another folder, and behind a workspace tool's prefix", () => {
    for (const name of RECORDINGS.filter((name) => !/^(?:pnpm|turbo)/.test(name))) {
      const text = recording(name)
      const expected = read(text)
      assert.deepEqual(read(text.replaceAll("\n", "\r\n")), expected, name)
      assert.deepEqual(read(recording(name, "/scratch/copy"), { root: "/scratch/copy", dir: "." }), expected, name)
      assert.deepEqual(read(`a:test: cache miss\n${text.replace(/^/gm, "a:test: ")}`), expected, name)
    }
  })

  it("gives paths relative to the root, not to the check's folder", () => {
    for (const name of ["node-tap", "mocha", "jest", "vitest", "pytest", "unittest", "cargo", "tsc", "go-vet"]) {
      const { failures } = read(recording(name, "/project/packages/a"), { root: "/project", dir: "packages/a" })
      assert.equal(failures[0].file, `packages/a/${read(recording(name)).failures[0].file}`, name)
    }
  })

  it("reads Windows paths and file URLs", () => {
    for (const path of ["C:\\My Code\\test\\a.js", "file:///C:/My%20Code/test/a.js", "test\\a.js"]) {
      const text = `  0 passing (1ms)\n  1 failing\n\n  1) a:\n     Error: no\n      at run (${path}:3:1)\n`
      assert.deepEqual(outline(read(text, { root: "c:\\My Code", dir: "." })).failures, ["a @ test/a.js:3"])
    }
  })

  it("knows a linked root by its real name", () => {
    const [real, root] = [tempDir(), join(tempDir(), "link")]
    symlinkSync(real, root, "junction")
    assert.deepEqual(read(recording("node-tap", real), { root, dir: "." }), read(recording("node-tap")))
  })

  it("counts every test of a huge run, but keeps a bounded number", () => {
    const tests = "--- PASS: TestA (0.00s)\n".repeat(MAX_TESTS) + "FAIL\nFAIL\tdemo\t1s\n"
    const failing = `TAP version 13\n${"not ok - b\n".repeat(1000)}1..1000\n`
    const { report, failures } = read(["x".repeat(5_000_000), "\n", "y\n".repeat(100_000), tests, failing])
    assert.deepEqual(report.counts, { passed: MAX_TESTS, failed: 1000, skipped: 0 })
    assert.deepEqual([report.tests.length, failures.length], [MAX_TESTS, MAX_FAILURES])
  })

  it("reads a hand-written sample of dotnet's summary", () => {
    const text =
      "Failed!  - Failed:     1, Passed:     4, Skipped:     2, Total:     7, Duration: 9 ms - A.dll (net8.0)"
    assert.equal(outline(read(text)).run, "dotnet 4/1/2")
  })

  it("reads the same however the output is cut into chunks", () => {
    const cuts = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 })
    const property = fc.property(fc.constantFrom(...RECORDINGS), cuts, (name, sizes) => {
      const text = `${"long ".repeat(500)}\n${recording(name)}`.replaceAll("\n", "\r\n")
      const chunks = []
      for (let at = 0; at < text.length; at += chunks.at(-1).length) {
        chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]))
      }
      assert.deepEqual(read(chunks), read(text))
    })
    fc.assert(property, { seed: 1, numRuns: 200 })
  })

  it("gives a valid reading of any text, and of real output in any order", () => {
    const real = RECORDINGS.flatMap((name) => recording(name).split("\n"))
    const stretch = fc.tuple(fc.nat(real.length), fc.nat(15)).map(([at, n]) => real.slice(at, at + n).join("\n"))
    const piece = fc.oneof(stretch, stretch, fc.constant("\n"), fc.string({ unit: "binary" }))
    const property = fc.property(fc.array(piece, { maxLength: 40, size: "max" }), (pieces) => {
      for (const { report, failures } of [read(pieces), read(pieces.join("\n")), readJUnit(pieces, where)]) {
        TestReport.nullable().parse(report)
        Failure.array().parse(failures)
      }
    })
    fc.assert(property, { seed: 2, numRuns: 200 })
  })
})

describe("the JUnit reader", () => {
  it("finds no report in malformed or foreign XML", () => {
    const entities = '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY b "c">]><testsuite name="&b;"/>'
    for (const xml of ["", "text", "<project/>", recording("junit-pytest").slice(0, -30), entities]) {
      assert.deepEqual(readJUnit([xml], where), nothing)
    }
  })

  it("sums files, and is incomplete when one is torn", () => {
    const files = [recording("junit-pytest"), recording("junit-surefire")]
    assert.equal(outline(readJUnit(files, where)).run, "junit 4/5/3")
    assert.equal(outline(readJUnit([...files, "<testsuite>"], where)).run, "junit 4/5/3 incomplete")
  })

  it("reads a hand-written sample of Gradle's form", () => {
    const xml = '<testsuite name="a.MathTest"><testcase name="adds()" classname="a.MathTest$Deep"/></testsuite>'
    assert.deepEqual(outline(readJUnit([xml], where)).tests, ["+ MathTest > Deep > adds"])
  })

  it("reads a large report that is full of escapes", () => {
    const xml = `<testsuite>${'<testcase name="a &lt; b &amp;&#10;c"/>'.repeat(3000)}</testsuite>`
    const { report } = readJUnit([xml], where)
    assert.deepEqual([report.counts.passed, report.tests.at(-1).name], [3000, "a < b &\nc"])
  })
})
