// Real commits, some of them spoilt, played through the engine and compared with a fresh checkout.
import { delimiter } from "node:path"
import { uniqBy } from "es-toolkit"
import { ParallaxError } from "../src/base/errors"
import { readOptions, USAGE } from "./oracle/options"
import { describeResult, summarise, targetsOf } from "./oracle/report"
import { openProject, resultsOf } from "./oracle/run"

/** npm lends this project's tools and settings to its scripts, and another project must not find them. */
function leaveNpm() {
  const folders = process.env.PATH.split(delimiter)
  process.env.PATH = folders.filter((folder) => !/(node_modules[\\/]\.bin|node-gyp-bin)$/.test(folder)).join(delimiter)
  for (const name of Object.keys(process.env))
    if (/^(npm_(package|lifecycle)_|npm_config_(local_prefix|loglevel)$|INIT_CWD$|GIT_)/.test(name))
      delete process.env[name]
}

export default async function measureOracle(args) {
  if (args.length === 0)
    return { skipped: "Skipped. It needs clones of other projects: npm run bench -- oracle CLONE…" }
  const options = readOptions(args)
  if (options.help) return { skipped: USAGE }
  const clones = await Promise.all(options.clones.map((path) => openProject(path, options)))
  if (uniqBy(clones, ({ name }) => name).length < clones.length)
    throw new ParallaxError("Results are kept by a clone's folder name, so each needs a name of its own.")

  leaveNpm()
  // The copies are removed on exit, which a signal would skip.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130))
  const results = []
  for (const clone of clones)
    for await (const result of resultsOf(clone, options)) {
      console.log(describeResult(result))
      results.push(result)
    }
  if (options.truthOnly) return { skipped: `The truth is cached in ${options.out}. Nothing was played.` }
  console.log(`\n${summarise(results)}\n\nEach result is a line in ${options.out}\n`)
  return targetsOf(results, options)
}
