import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { instrument } from "../../src/core/grades/instrument"
import { grading } from "../../src/toolchains/jvm/grading"
import { tempDir } from "../support/project"
import { requireTool } from "../support/tools"

const FIXTURES = resolve("test/fixtures/grades/java")
const FORMS = readFileSync(join(FIXTURES, "Forms.java"), "utf8").replaceAll("\n", "\r\n")

describe("probes and switches in Java", function () {
  this.timeout(400_000)
  let folder, statements, switches, outputs

  const tool = (name, ...args) => spawnSync(name, args, { cwd: folder, encoding: "utf8" })
  const javac = (...args) =>
    tool("javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-Xmaxerrs", "1000", "-cp", "fuse", ...args)
  function place(name, text) {
    mkdirSync(join(folder, name), { recursive: true })
    writeFileSync(join(folder, name, "Forms.java"), text.replace("package forms", `package ${name}`))
    return `${name}/Forms.java`
  }

  before(async function () {
    requireTool(this, "javac")
    folder = tempDir()
    const harness = { folder, hits: join(folder, "hits"), chosen: join(folder, "chosen"), mostFirings: 1e6 }
    const project = { paths: ["Forms.java"], read: async () => FORMS }
    const { additions, ...read } = await grading.read("Forms.java", FORMS, project)
    statements = read.statements
    let id = 0
    const probes = statements.flatMap(({ probe }) => (probe ? { id: ++id, wrap: probe } : []))
    switches = statements.flatMap(({ breaks }) => breaks.map((one) => ({ ...one, id: ++id, wrap: one.switch })))
    javac("-d", "fuse", join(FIXTURES, "Fuse.java"))

    for (;;) {
      const { text, wrapLines } = instrument({ text: FORMS, targets: [{ probes, switches }], additions }, harness)
      const { status, stderr } = javac("-Xlint:all", "-Werror", "-d", "classes", place("probed", text))
      if (status === 0) break
      const refused = [...stderr.matchAll(/:(\d+): error/g)].map(([, line]) => wrapLines.get(Number(line)))
      const left = switches.filter(({ id, isGuess }) => !isGuess || !refused.includes(id))
      assert.ok(left.length < switches.length, stderr)
      switches = left
    }

    const broken = switches.map(({ id, start, end, replacement }) =>
      place(`broken${id}`, FORMS.slice(0, start) + replacement + FORMS.slice(end)),
    )
    const compiled = javac("-nowarn", "-d", "classes", place("clean", FORMS), ...broken)
    assert.equal(compiled.status, 0, compiled.stderr)
    const run = (names) => tool("java", "-cp", "fuse", "checks.Fuse", ...names).stdout.split(/\r?\n/)
    outputs = {
      written: run(["0=clean.Forms", ...switches.map(({ id }) => `0=broken${id}.Forms`)]),
      switched: run(["0=probed.Forms", ...switches.map(({ id }) => `${id}=probed.Forms`)]),
    }
  })

  it("leaves the program as it is with no break on", () => {
    assert.match(outputs.written[0], /\[A, B\]/)
    assert.equal(outputs.switched[0], outputs.written[0])
  })

  it("has a break that compiles for every line but a constant that the compiler needs", () => {
    const broken = new Set(switches.map(({ start }) => FORMS.slice(0, start).split("\n").length))
    const lines = statements.flatMap(({ lines, isInert }) => (isInert ? [] : lines)).filter((line) => !broken.has(line))
    assert.deepEqual(
      lines.map((line) => FORMS.split("\n")[line - 1].trim()),
      ["static final int LABEL = 2, BASE = 1;", "static final int DERIVED = BASE + 2;", "static final int STEP = 4;"],
    )
  })

  it("does with each switch what its break does when written into the file", () => {
    const described = (printed) => switches.map(({ replacement }, at) => `${replacement}: ${printed[at + 1]}`)
    assert.deepEqual(described(outputs.switched), described(outputs.written))
    assert.ok(outputs.written.filter((printed) => printed !== outputs.written[0]).length > 150)
  })
})
