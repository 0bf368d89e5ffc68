#!/usr/bin/env node
// Compiling the bundle is half of a command's time, so V8's compiled form is kept beside it where that can be written.
// Node 22 has `module.enableCompileCache` for this, and Node 20 has nothing.
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Script } from "node:vm"

const bundle = join(__dirname, "cli-main.js")
const cache = join(__dirname, "cli-main.cache")
// V8 refuses what another V8 compiled, but takes any source of the same length for the same.
const { size, ctimeMs } = statSync(bundle)
const stamp = Buffer.from(`${size} ${ctimeMs}\n`.padStart(48))

function readCache() {
  try {
    const bytes = readFileSync(cache)
    return bytes.subarray(0, stamp.length).equals(stamp) ? bytes.subarray(stamp.length) : undefined
  } catch {
    return undefined
  }
}

function writeCache() {
  const draft = `${cache}.${process.pid}`
  try {
    // The stamp goes first, so that a folder which cannot be written costs no time.
    writeFileSync(draft, stamp)
    try {
      writeFileSync(draft, script.createCachedData(), { flag: "a", flush: true })
      renameSync(draft, cache)
    } finally {
      rmSync(draft, { force: true })
    }
  } catch {
    // The next command compiles again.
  }
}

const cachedData = readCache()
const source = `(function (require, module, exports, __filename, __dirname) {${readFileSync(bundle, "utf8")}\n})`
const script = new Script(source, { filename: bundle, cachedData })
// By then it also holds the functions that a command calls.
if (!cachedData || script.cachedDataRejected) process.once("exit", writeCache)
const main = script.runInThisContext() as (...commonJs: unknown[]) => void
main(require, module, exports, bundle, __dirname)
