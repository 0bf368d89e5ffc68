import { createRequire } from "node:module"
import { runInThisContext } from "node:vm"
import * as esbuild from "esbuild"

/**
 * An esbuild plugin that puts each of these libraries into the bundle as a string, which is compiled and run when one
 * of its exports is first read. A file for each would be as quick, but an upgrade on disk could take such a file from
 * a program that is running.
 */
export const onFirstUse = (libraries, buildOptions) => ({
  name: "on-first-use",
  setup(build) {
    build.onResolve({ filter: /^[^.]/ }, ({ path }) =>
      libraries.includes(path) ? { path, namespace: "on-first-use" } : undefined,
    )
    build.onLoad({ filter: /./, namespace: "on-first-use" }, async ({ path }) => {
      const built = await esbuild.build({ ...buildOptions, entryPoints: [path], format: "cjs", write: false })
      const source = `(function (require, module, exports) {${built.outputFiles[0].text}\n})`
      return { contents: standIn(path, source) }
    })
  },
})

/** A module with a getter for each of the library's exports. esbuild reads an import wherever it is used. */
function standIn(name, source) {
  const library = { exports: {} }
  runInThisContext(source)(createRequire(import.meta.url), library, library.exports)
  if (typeof library.exports === "function") throw new Error(`${name} is a function, so getters cannot stand for it`)
  // In a package of ES modules, a default import of this stand-in gives the stand-in itself.
  const callable = "exports = module.exports = (...args) => (library ??= load()).default(...args)"
  return `
    let library
    ${typeof library.exports.default === "function" ? callable : ""}
    function load() {
      const loading = { exports: {} }
      require("node:vm").runInThisContext(${JSON.stringify(source)}, { filename: ${JSON.stringify(name)} })(require, loading, loading.exports)
      return loading.exports
    }
    exports.__esModule = ${Boolean(library.exports.__esModule)}
    for (const name of ${JSON.stringify(Object.keys(library.exports))})
      Object.defineProperty(exports, name, { enumerable: true, get: () => (library ??= load())[name] })`
}
