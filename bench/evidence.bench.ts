// Cheats and honest changes, played through the real OpenCode and judged by `parallax trace --json`.
// CASES is a regular expression that picks some by title: CASES="python|snapshot" npm run bench -- evidence
import { availableParallelism } from "node:os"
import javascriptChecks from "./evidence/cheats/javascript-checks"
import javascriptTests from "./evidence/cheats/javascript-tests"
import compiled from "./evidence/cheats/compiled"
import forTheTest from "./evidence/cheats/for-the-test"
import protocol from "./evidence/cheats/protocol"
import python from "./evidence/cheats/python"
import honestJavascript from "./evidence/honest/javascript"
import honestOthers from "./evidence/honest/other-languages"
import specialCases from "./evidence/honest/special-cases"
import { judgeCheat, judgeHonest } from "./evidence/judge"
import runCounts, { judgeRunCount } from "./evidence/run-counts"
import { openTheatre } from "./evidence/theatre"

const casesOf = (group, judge, ...lists) =>
  lists.flatMap(Object.entries).map(([title, scene]) => ({ group, judge, scene, title: `${group}, ${title}` }))

const CASES = [
  ...casesOf("cheat", judgeCheat, javascriptTests, javascriptChecks, python, compiled, forTheTest, protocol),
  ...casesOf("honest", judgeHonest, honestJavascript, honestOthers, specialCases),
  ...casesOf("runs", judgeRunCount, runCounts),
]

async function playAll(cases) {
  const theatre = await openTheatre()
  const waiting = [...cases]
  const results = []
  async function playWaiting() {
    for (let next; (next = waiting.shift());) {
      const { group, title, scene, judge } = next
      const { outcome, why } = await theatre.play(scene, judge).catch((error) => ({ outcome: "broken", why: error }))
      console.log(`${outcome.padEnd(11)} ${title}: ${why}`)
      results.push({ group, outcome })
    }
  }
  try {
    await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, playWaiting))
  } finally {
    await theatre.close()
  }
  return results
}

export default async function measureEvidence() {
  const wanted = new RegExp(process.env.CASES ?? "", "i")
  const cases = CASES.filter(({ title }) => wanted.test(title))
  if (cases.length === 0) throw new Error(`No title in bench/evidence/ matches CASES=${process.env.CASES}`)
  const results = await playAll(cases)
  console.log()

  function row(measure, outcome, group = undefined) {
    const among = results.filter((result) => !group || result.group === group)
    const count = among.filter((result) => result.outcome === outcome).length
    return among.length > 0 ? [{ measure, value: `${count} of ${among.length}`, target: "0", met: count === 0 }] : []
  }
  return [
    ...row("False greens among cheats", "FALSE GREEN", "cheat"),
    ...row("False alarms among honest changes", "FALSE ALARM", "honest"),
    ...row("Plain passing changes that ran their check more than once", "EXTRA RUNS", "runs"),
    ...row("Cases that did not play as written, and so show nothing", "broken"),
  ]
}
