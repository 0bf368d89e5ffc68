// Line grades of real commits, compared with coverage tools, with clean checkouts and with Stryker.
import { describeResult, summarise, targetsOf } from "./grades/report"
import { resultsOf } from "./grades/run"
import { labelsIn, sampleOf, writeSample } from "./grades/sample"
import { flag, readOptions } from "./oracle/options"
import { startOn } from "./oracle/start"

const usage = `Usage: npm run bench -- grades CLONE… [options]

Grades the newest commits of local clones that change source lines and pass their tests, in scratch copies.
It runs those projects' commands with your rights, and never alters a clone.

  --commits N      how many of each clone (default: its oracle.commits, or 8)
  --commit REV     only this one
  --seed TEXT      picks another sample of weak lines
  --out FOLDER     for the results, the sample and the cache (default .cache/grades)
  --resume         keep the results that are there, and measure the rest
  --timings        keep the results that are there, and take their times again
  --truth-only     pick the commits and cache their coverage, and grade nothing`

export default async function measureGrades(args) {
  if (args.length === 0)
    return { skipped: "Skipped. It needs clones of other projects: npm run bench -- grades CLONE…" }
  const options = readOptions(args, { name: "grades", usage, own: { timings: flag } })
  if (options.help) return { skipped: usage }
  const results = []
  for (const clone of await startOn(options))
    for await (const result of resultsOf(clone, options)) {
      console.log(describeResult(result))
      results.push(result)
    }
  if (options.truthOnly) return { skipped: `The coverage is cached in ${options.out}. Nothing was graded.` }

  const sample = sampleOf(results, options.seed)
  const sampleFile = await writeSample(sample, options.out)
  console.log(
    `\n${summarise(results)}\n\nEach result is a line in ${options.out}. To label weak lines, see ${sampleFile}\n`,
  )
  return targetsOf(results, await labelsIn(options.out, sample))
}
