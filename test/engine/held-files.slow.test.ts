import assert from "node:assert/strict"
import fs from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { whenReleased } from "../../src/base/files/retry"
import { writeWhole } from "../../src/base/files/write-whole"
import { replaceFile } from "../../src/core/snapshots/disk"

const failure = (code: string) => Object.assign(new Error(code), { code })

/** Refuses the next renames as Windows does while another program has the target open. */
function holdFor(codes: string[]) {
  const { rename } = fs
  const renameAsync = fs.promises.rename
  fs.rename = ((from, to, done) => {
    const code = codes.shift()
    return code ? done(failure(code)) : rename(from, to, done)
  }) as typeof rename
  fs.promises.rename = (from, to) => {
    const code = codes.shift()
    return code ? Promise.reject(failure(code)) : renameAsync(from, to)
  }
  syncBuiltinESMExports()
  return () => {
    fs.rename = rename
    fs.promises.rename = renameAsync
    syncBuiltinESMExports()
  }
}

describe("a file that another program holds", () => {
  for (const write of [writeWhole, replaceFile]) {
    it(`is replaced by ${write.name} once it is released, and no draft stays`, async () => {
      const folder = fs.mkdtempSync(join(tmpdir(), "parallax-held-"))
      const file = join(folder, "file")
      fs.writeFileSync(file, "old")
      const refusals = ["EPERM", "EBUSY", "EACCES"]
      const release = holdFor(refusals)
      try {
        await write(file, "new")
        assert.deepEqual(refusals, [])
        assert.equal(fs.readFileSync(file, "utf8"), "new")
        assert.deepEqual(fs.readdirSync(folder), ["file"])
      } finally {
        release()
        fs.rmSync(folder, { recursive: true })
      }
    })
  }

  it("gives the system's error when it is never released", async () => {
    await assert.rejects(
      whenReleased(() => Promise.reject(failure("EPERM"))),
      { code: "EPERM" },
    )
  })

  it("is told from other faults, which are not tried again", async () => {
    let tries = 0
    const fillDisk = () => {
      tries++
      return Promise.reject(failure("ENOSPC"))
    }
    await assert.rejects(whenReleased(fillDisk), { code: "ENOSPC" })
    assert.equal(tries, 1)
  })
})
