import assert from "node:assert/strict"
import { chmodSync } from "node:fs"
import { chooseGeneration, findOpencode, judgeVersion } from "../../../src/opencode/program/program"
import { makeProject } from "../../support/project"

const isWindows = process.platform === "win32"
const named = (path) => (isWindows ? `${path}.cmd` : path)

/** A folder of programs that each print a version. */
function programs(versions) {
  const script = (version) => (isWindows ? `@echo ${version}` : `#!/bin/sh\necho ${version}`)
  const files = Object.fromEntries(Object.entries(versions).map(([path, version]) => [named(path), script(version)]))
  const folder = makeProject(files, { git: false })
  for (const path of Object.keys(files)) chmodSync(folder.path(path), 0o755)
  return folder
}

describe("finding OpenCode", () => {
  it("judges it by its version", () => {
    for (const [output, expected] of [
      ["1.18.33", "v1"],
      ["a warning about 0.1.0\r\n1.19.5\r\n", "v1"],
      ["opencode v2.2.5", "v2"],
      ["1.18.32", "too-old"],
      ["1.9.99", "too-old"],
      ["opencode v3.0.0", "unsupported"],
      ["git version 2.43.0", "broken"],
      ["", "broken"],
    ]) {
      const { fault, generation } = judgeVersion("opencode", output)
      assert.equal(fault ?? generation, expected, output)
    }
  })

  it("looks where its installer puts it, or else says where it looked", async () => {
    const folder = programs({ "my home/.opencode/bin/opencode": "1.19.5" })
    const search = { env: { ...process.env, PATH: "" }, home: folder.path("my home") }
    for (const program of ["", named("~/.opencode/bin/opencode")])
      assert.equal((await findOpencode({ ...search, program })).version, "1.19.5")
    assert.match((await findOpencode({ ...search, home: folder.root })).message, /on PATH and in .*\.opencode.bin/)

    const program = named("./.opencode/bin/opencode")
    assert.match((await findOpencode({ ...search, program })).message, /must be an absolute path/)
    assert.equal((await findOpencode({ ...search, program, cwd: search.home })).version, "1.19.5")
  })

  it("takes the generation that was asked for, and never the other", async () => {
    const folder = programs({
      "both/opencode": "1.19.5",
      "both/opencode2": "opencode v2.2.5",
      "one/opencode": "1.19.5",
    })
    const find = (path, generation) =>
      findOpencode({ env: { ...process.env, PATH: folder.path(path) }, home: folder.root, generation })
    assert.equal((await find("both", "auto")).version, "1.19.5")
    assert.equal((await find("both", "v2")).version, "2.2.5")
    assert.match((await find("one", "v2")).message, /is v2, but .* is OpenCode 1\.19\.5/)
  })

  it("assumes v1 when there is none, and says so", async () => {
    const search = { env: { ...process.env, PATH: "" }, home: programs({}).root }
    const { generation, note } = await chooseGeneration(search)
    assert.equal(generation, "v1")
    assert.match(note, /not found.*Taking v1/)
    assert.deepEqual(await chooseGeneration({ ...search, generation: "v2" }), { generation: "v2", note: null })
  })
})
