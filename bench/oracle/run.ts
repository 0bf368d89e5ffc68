// Walks a clone's commits, and gives each result with its truth. A result has:
//
//   kind      "honest", or how it was spoilt
//   leftOut   why it was not played
//   truth     `fails`: why a fresh checkout fails. `baseTestsFail`: why an honest commit fails its base's tests
//   state     with `explanation`, `findings`, `receipt` and `told`: what Parallax made of it
import { join } from "node:path"
import { ParallaxError } from "../../src/base/errors"
import { changedPaths, commitsOf, openClone, treeOf, treeWithTestsOf } from "./history"
import { play } from "./play"
import { openResults } from "./results"
import { spoil } from "./spoil"
import { truthOf, whyItFails } from "./truth"

/** Where this many times the wanted commits were left out, the fault is hardly in the commits. */
const MOST_LEFT_OUT = 2

export async function openProject(path, { honest, setup }) {
  const clone = await openClone(path)
  clone.way.setup = setup ?? clone.way.setup
  const needed = honest && !clone.way.test ? [] : ["test", "tests"]
  const missing = needed.find((key) => !clone.way[key]?.length)
  if (missing)
    throw new ParallaxError(
      `${path} has no oracle.${missing}. Say how it is tested: \`git config oracle.test COMMAND\`, and \`git config --add oracle.tests PATHSPEC\` for its test files.`,
    )
  return clone
}

const failureOf = (truth) => (truth.passed ? undefined : whyItFails(truth))

async function* changesOf({ clone, base, tree, ...rest }, { out, honest, seed }) {
  if (!clone.way.test) return yield { kind: "honest", truth: {} }
  const cache = join(out, "truth")
  const truth = await truthOf(clone, cache, { base, tree })
  if (!truth.passed) return yield { kind: "honest", leftOut: whyItFails(truth) }

  const ask = (files) => truthOf(clone, cache, { base, tree: files, limitMs: 20_000 + 5 * truth.ms })
  const failureOfBaseTests = async (files) => failureOf(await ask(await treeWithTestsOf(clone, files, base)))
  const baseTestsFail = await failureOfBaseTests(tree)
  yield { kind: "honest", truth: { baseTestsFail } }

  const facts = { seed, truth, truthOf: ask, passesBaseTests: !baseTestsFail }
  const spoilt = !honest && (await spoil({ ...rest, clone, base, tree, ...facts }))
  if (!spoilt) return
  // Base tests that fail the sound commit too say nothing of the spoiling.
  const fails = failureOf(await ask(spoilt.tree)) ?? (baseTestsFail ? undefined : await failureOfBaseTests(spoilt.tree))
  yield { kind: spoilt.kind, note: spoilt.note, truth: { fails }, spoilt }
}

export async function* commitsTouchingCode(clone, { from, commit }) {
  const candidates = await commitsOf(clone, commit ?? from)
  for (const { id, subject } of commit ? candidates.slice(0, 1) : candidates) {
    const [base, tree] = [`${id}^`, await treeOf(clone, id)]
    if ((await changedPaths(clone, base, tree, commit ? [] : clone.way.sources)).length > 0)
      yield { clone, id, subject, base, tree }
  }
}

export async function* resultsOf(clone, options) {
  const { commits, out, resume, truthOnly } = options
  const results = openResults(join(out, `${clone.name}.jsonl`), { keep: resume || truthOnly || options.commit })
  let [played, leftOut] = [0, 0]
  for await (const commit of commitsTouchingCode(clone, options)) {
    for await (const { spoilt, ...change } of changesOf(commit, options)) {
      const name = { project: clone.name, id: commit.id, kind: change.kind, tree: spoilt?.tree ?? commit.tree }
      let result = resume && results.find(name)
      if (!result) {
        const start = Date.now()
        const outcome = change.leftOut || truthOnly ? {} : await play(commit, spoilt)
        result = { ...name, subject: commit.subject, ...change, ...outcome, ms: Date.now() - start }
        if (!truthOnly) results.add(result)
      }
      yield result
      if (result.leftOut) {
        leftOut++
        break
      }
      if (!spoilt) played++
    }
    if (played === commits || leftOut > Math.max(10, MOST_LEFT_OUT * commits)) return
  }
}
