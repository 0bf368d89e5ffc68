// Times a plain run, the real CLI's `prove` and Stryker, on a commit laid over its parent.
import { availableParallelism } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { execa } from "execa"
import { tempDir } from "../../test/support/project"
import { checkOut, removeUntracked, writeTree } from "../oracle/history"
import { runStep, whyItFails } from "../oracle/truth"

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url))

/** One working folder and one PARALLAX_HOME serve all of a project's commits, as they would a person. */
export function openDesk({ name }) {
  const folder = tempDir("parallax-grades-")
  return { root: join(folder, "work", name), home: join(folder, "home") }
}

async function timedStep(clone, step, root) {
  const start = performance.now()
  const run = await runStep(clone, step, root)
  return { ...run, step, ms: performance.now() - start }
}

/** Stryker breaks only what lies whole in one range, so neighbouring lines are joined. */
function rangesOf(lines) {
  const ranges = []
  for (const { path, line } of lines) {
    const previous = ranges.at(-1)
    if (previous?.path === path && previous.last === line - 1) previous.last = line
    else ranges.push({ path, first: line, last: line })
  }
  return ranges.map(({ path, first, last }) => `${path}:${first}-${last}`).join(",")
}

async function runStryker({ way }, root, lines) {
  const quoted = `'${rangesOf(lines).replaceAll("'", "'\\''")}'`
  const stryker = `${way.stryker} --concurrency ${availableParallelism()} --mutate ${quoted}`
  const run = await timedStep({ way: { stryker } }, "stryker", root)
  if (!run.passed) return { strykerFails: whyItFails(run) }
  return { strykerMs: run.ms, mutants: Number(/with (\d+) mutant/.exec(run.output)?.[1]) }
}

/** Gives the graded `lines` and the `times`, or else the `error`. */
export async function prove({ clone, base, tree }, { root, home }) {
  await checkOut(clone, root, base)
  await removeUntracked(root)
  for (const step of ["setup", "build"]) await runStep(clone, step, root)
  await writeTree(root, tree)
  await runStep(clone, "setup", root)
  const plain = await timedStep(clone, "test", root)
  if (!plain.passed) return { error: `In the working folder, ${whyItFails(plain)}` }

  const how = { cwd: root, env: { PARALLAX_HOME: home }, stdin: "ignore", reject: false }
  const run = await execa(process.execPath, [CLI, "prove", "--base", "HEAD", "--json"], how)
  if (run.failed) return { error: run.message }
  const { lines, complete } = JSON.parse(run.stdout)
  const stryker = clone.way.stryker && lines.length > 0 ? await runStryker(clone, root, lines) : {}
  return { lines, complete, times: { plainMs: plain.ms, proveMs: run.durationMs, ...stryker } }
}
