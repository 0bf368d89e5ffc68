// Makes this process's own writes fail as a kill or a full disk would, at any operation and any byte of it.
// test/engine/transactions.slow.test.ts has the real signals and a real full disk, which cannot be aimed this finely.
import fs from "node:fs/promises"
import { syncBuiltinESMExports } from "node:module"

const TAKES_SPACE = ["mkdir", "symlink"]
const OTHER_CHANGES = ["rename", "unlink", "rm", "rmdir", "chmod", "chown", "utimes"]

/** The lock of a killed process is taken over, so here it is simply given back. */
const isLock = (path) => /\.lock(\/[^/]+)?$/.test(path)

/**
 * Runs `work`. The change to the disk with the number `at` gets `share` of its bytes through. After a kill no later
 * change happens at all, and on a full disk none that takes space. `under` limits the fault to one folder,
 * or with `spreads` only where it first strikes.
 */
export async function withFault({ kind, at, share, under = "", spreads = false }, work) {
  const real = { ...fs }
  let changes = 0
  let hasStruck = false
  const failure = () => Object.assign(new Error(kind), { code: kind === "kill" ? "KILLED" : "ENOSPC" })
  const isExposed = (path) => (String(path).startsWith(under) || (spreads && hasStruck)) && !isLock(String(path))
  function strikes(path, takesSpace) {
    if (!isExposed(path) || (kind === "full" && !takesSpace)) return false
    hasStruck ||= changes++ === at
    return hasStruck
  }
  /** `room` is how many bytes overwrite what is there, which a full disk allows. */
  async function writeBytes(path, data, write, room = 0) {
    const bytes = Buffer.from(data)
    const hadStruck = hasStruck
    if (!strikes(path, bytes.length > room)) return write(bytes)
    if (!hadStruck) await write(bytes.subarray(0, Math.floor(bytes.length * share)))
    throw failure()
  }

  for (const name of [...TAKES_SPACE, ...OTHER_CHANGES]) {
    fs[name] = async (...args) => {
      const path = ["symlink", "rename"].includes(name) ? args[1] : args[0]
      const isThere = name === "mkdir" && (await real.stat(path).catch(() => null))
      if (!isThere && strikes(path, TAKES_SPACE.includes(name))) throw failure()
      return real[name](...args)
    }
  }
  fs.writeFile = (path, data, options) => writeBytes(path, data, (bytes) => real.writeFile(path, bytes, options))
  fs.open = async (path, flags, mode) => {
    const handle = await real.open(path, flags, mode)
    const room = flags === "r+" ? (await handle.stat()).size : 0
    for (const name of ["writeFile", "appendFile"]) {
      const write = handle[name].bind(handle)
      handle[name] = (data) => writeBytes(path, data, write, room)
    }
    const truncate = handle.truncate.bind(handle)
    handle.truncate = (length) => (strikes(path, false) ? Promise.reject(failure()) : truncate(length))
    return handle
  }
  syncBuiltinESMExports()
  try {
    const result = await work().catch((error) => {
      if (!hasStruck) throw error
      return { error }
    })
    return { result, hasStruck }
  } finally {
    Object.assign(fs, real)
    syncBuiltinESMExports()
  }
}
