// Picks a clone's commits, and measures each. A result has:
//
//   leftOut   why the commit does not qualify
//   error     why `prove` gave no grades
//   lines     with `ungraded`: the grades, and what came of holding them against the truth
//   verdict   the `state` and the `findings` of an agent's change that makes this commit
//   times     of a plain run, `prove` and Stryker
//   waits     of the agent, with grading `on` and `off`. Only two commits of a project have them
import { join } from "node:path"
import { pick } from "es-toolkit"
import { readCount } from "../oracle/options"
import { play } from "../oracle/play"
import { openResults } from "../oracle/results"
import { commitsTouchingCode } from "../oracle/run"
import { truthOf, whyItFails } from "../oracle/truth"
import { judge } from "./judge"
import { openDesk, prove } from "./prove"
import { referenceOf } from "./reference"
import { changedCode, languageOf } from "./sources"

const DEFAULT_COMMITS = "8"
/** Not the first, whose play loads the language's code into this process. */
const COMMITS_WITH_WAITS = [1, 2]
/** After this many, the fault is hardly in the commits. */
const MOST_LEFT_OUT = 20

/** The newest first. Nothing that Parallax says has a part in the choice. */
async function* candidatesOf(clone, options, cache) {
  for await (const commit of commitsTouchingCode(clone, options)) {
    const changed = await changedCode(commit)
    if (changed.length === 0) continue
    const truth = await truthOf(clone, cache, commit)
    const reference = truth.passed ? await referenceOf(commit, cache) : undefined
    if (reference && !changed.some(reference)) continue
    yield { ...commit, changed, truth, reference }
  }
}

/** Each play has a new folder and a new home. The one that goes first changes from commit to commit. */
async function playBothWays(commit, index) {
  const plays = {}
  for (const way of index % 2 ? ["off", "on"] : ["on", "off"])
    plays[way] = await play(commit, undefined, { gradesInBackground: way === "on" })
  return plays
}

async function measure(commit, { index, desk, cache, earlier }) {
  const { lines, complete, times, error } = await prove(commit, desk)
  const { on, off } = COMMITS_WITH_WAITS.includes(index) ? await playBothWays(commit, index) : {}
  const waits = on && {
    on: pick(on, ["state", "verifyMs", "closeMs"]),
    off: pick(off, ["state", "verifyMs", "closeMs"]),
  }
  const played = off ?? (earlier && index > 0 ? earlier.verdict : await play(commit))
  const verdict = pick(played, ["state", "explanation", "findings", "leftOut"])
  if (earlier) return { ...earlier, verdict, times, waits, error }
  return { ...(lines && (await judge(commit, cache, lines))), complete, verdict, times, waits, error }
}

export async function* resultsOf(clone, options) {
  const { out, resume, timings, truthOnly } = options
  const wanted = options.commits ?? readCount(clone.way.commits ?? DEFAULT_COMMITS, "oracle.commits")
  const keep = resume || timings || truthOnly || options.commit
  const results = openResults(join(out, `${clone.name}.jsonl`), { keep })
  const [cache, desk] = [join(out, "truth"), openDesk(clone)]
  let [index, leftOut] = [0, 0]
  for await (const commit of candidatesOf(clone, options, cache)) {
    const { id, subject, changed, truth } = commit
    const name = { project: clone.name, id, subject, language: languageOf(changed[0].path), changed: changed.length }
    if (!truth.passed) {
      yield { ...name, leftOut: whyItFails(truth) }
      if (++leftOut === MOST_LEFT_OUT) return
      continue
    }
    const found = resume || timings ? results.find({ id }) : undefined
    const earlier = found?.lines ? found : undefined
    if (truthOnly) yield name
    else if (earlier && !timings) yield earlier
    else {
      const result = { ...name, ...(await measure(commit, { index, desk, cache, earlier })) }
      results.add(result)
      yield result
    }
    if (++index === wanted) return
  }
}
