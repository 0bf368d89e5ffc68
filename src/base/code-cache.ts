// Compiling a bundle is half of its start, so V8's compiled form is kept beside it where that can be written.
// Node 22 has `module.enableCompileCache` for this, and Node 20 has nothing.
import { readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs"
import { dirname } from "node:path"
import { Script } from "node:vm"

/** Compiles a CommonJS bundle that has no `import()`. Call `save` late, so that it keeps the functions that ran too. */
export function compile(bundle: string) {
  const cache = bundle.replace(/\.c?js$/, ".cache")
  // V8 refuses what another V8 compiled, but takes any source of the same length for the same.
  const { size, ctimeMs } = statSync(bundle)
  const stamp = Buffer.from(`${size} ${ctimeMs}\n`.padStart(48))
  const cachedData = readCache(cache, stamp)
  const source = `(function (require, module, exports, __filename, __dirname) {${readFileSync(bundle, "utf8")}\n})`
  const script = new Script(source, { filename: bundle, cachedData })
  return {
    run(require: NodeJS.Require): unknown {
      const loaded = { exports: {} }
      const main = script.runInThisContext() as (...commonJs: unknown[]) => void
      main(require, loaded, loaded.exports, bundle, dirname(bundle))
      return loaded.exports
    },
    save(this: void) {
      if (!cachedData || script.cachedDataRejected) writeCache(cache, stamp, script)
    },
  }
}

function readCache(file: string, stamp: Buffer) {
  try {
    const bytes = readFileSync(file)
    return bytes.subarray(0, stamp.length).equals(stamp) ? bytes.subarray(stamp.length) : undefined
  } catch {
    return undefined
  }
}

function writeCache(file: string, stamp: Buffer, script: Script) {
  const draft = `${file}.${process.pid}`
  try {
    // The stamp goes first, so that a folder which cannot be written costs no time.
    writeFileSync(draft, stamp)
    try {
      writeFileSync(draft, script.createCachedData(), { flag: "a", flush: true })
      renameSync(draft, file)
    } finally {
      rmSync(draft, { force: true })
    }
  } catch {
    // The next start compiles again.
  }
}
