import { deepStrictEqual, strictEqual } from "node:assert"
import { filesOnDisk } from "../../src/core/verify/stand-ins/disk-files"
import { startWork } from "../support/engine"

describe("the digest of a file", () => {
  async function withFile(text) {
    const { project, engine } = await startWork({ "a.js": text })
    const { workspace } = engine
    const seen = []
    const shout = (read) => {
      seen.push(read)
      return read.toUpperCase()
    }
    const files = async () => filesOnDisk(workspace, (await workspace.store.snapshot()).tree)
    return { project, seen, files, digestOf: (from) => from.digest("a.js", shout) }
  }

  it("is worked out once for each text", async () => {
    const { project, seen, files, digestOf } = await withFile("one")
    for (const text of ["one", "one", "other", "one"]) {
      project.write({ "a.js": text })
      strictEqual(await digestOf(await files()), text.toUpperCase())
    }
    deepStrictEqual(seen, ["one", "other"])
  })

  it("is not kept for the snapshot's text when the file has changed since", async () => {
    const { project, files, digestOf } = await withFile("one")
    const before = await files()
    project.write({ "a.js": "other" })
    await digestOf(before)
    project.write({ "a.js": "one" })
    strictEqual(await digestOf(await files()), "ONE")
  })
})
