// Real commits, some of them spoilt, played through the engine and compared with a fresh checkout.
import { readOptions, USAGE } from "./oracle/options"
import { describeResult, summarise, targetsOf } from "./oracle/report"
import { resultsOf } from "./oracle/run"
import { startOn } from "./oracle/start"

export default async function measureOracle(args) {
  if (args.length === 0)
    return { skipped: "Skipped. It needs clones of other projects: npm run bench -- oracle CLONE…" }
  const options = readOptions(args)
  if (options.help) return { skipped: USAGE }
  const clones = await startOn(options)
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
