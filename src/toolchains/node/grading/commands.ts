/** The commands that build and test the instrumented copy, without a package manager in between. */
import { createHash } from "node:crypto"
import { writeFile } from "node:fs/promises"
import { join, relative } from "node:path"
import { compact, takeWhile, uniq } from "es-toolkit"
import type { Check } from "../../../protocol/checks"
import type { GradedCopy, SomeOptions, TestCommands } from "../../grading"
import { ONLY, parseKey, STEP, type TestKey } from "./current-test"
import { mocha, runnerOf } from "./runners"
import { mochaHooksFile, preloadOption } from "./runtime"
import { lineOf, type Step, stepsOf, textOf, wordOf } from "./steps"

const asCheck = (check: Check, lines: string[]): Check => ({
  ...check,
  command: lines.join(" && "),
  args: [],
  shell: true,
})

/** A switch can change a type that is inferred. With its exit code 2 the compiler has complained, but done its work. */
function tolerantLineOf(step: Step, from: string) {
  const text = textOf(step.words)
  if (!/^tsc( |$)/.test(text) || / (-b|--build)( |$)/.test(text)) return lineOf(step, from)
  const words = [...step.words, ...["--noEmitOnError", "false"].map(wordOf)]
  return `{ ${lineOf({ ...step, words }, from)} || [ $? = 2 ]; }`
}

function withHooks(step: Step, index: number, { harness }: GradedCopy): Step {
  const runner = runnerOf(step.words)
  const env: Step["env"] = { ...step.env, [STEP]: String(index) }
  if (env.NODE_OPTIONS) env.NODE_OPTIONS += ` ${preloadOption(harness)}`
  const hooks = runner === mocha ? ["--require", mochaHooksFile(harness)].map(wordOf) : []
  return { ...step, env, words: [...(runner?.whole(step.words) ?? step.words), ...hooks] }
}

/** Any other file among Mocha's specs may be one that sets up the tests. */
async function writeMochaChoice(tests: TestKey[], { path, files, harness }: GradedCopy) {
  const wanted = new Set(tests.map(({ file }) => file))
  const testFiles = files.paths.filter((file) => files.isTestFile(file)).map((file) => join(path, file))
  const text = JSON.stringify({ otherFiles: testFiles.filter((file) => !wanted.has(file)), tests })
  const choice = join(harness.folder, `${createHash("sha256").update(text).digest("hex").slice(0, 16)}.json`)
  await writeFile(choice, text)
  return choice
}

/** Null for a runner that has none of these tests. Any other command may be one that the tests need. */
async function narrowed(step: Step, keys: TestKey[] | null, options: SomeOptions, copy: GradedCopy) {
  const runner = runnerOf(step.words)
  if (!runner) return step
  const own = keys?.filter((key) => key.step === step.env[STEP]) ?? null
  if (own?.length === 0) return null
  const inFolder = ({ file }: TestKey) => relative(join(copy.path, step.dir), file).replaceAll("\\", "/")
  const files = own && uniq(own.map(inFolder))
  const tests = !options.withNeighbours && own?.every(({ isTest }) => isTest) ? own : null
  const words = runner.narrowed(step.words, { files, tests, stopsEarly: options.stopsEarly })
  // All of Mocha's tests share a process.
  if (runner !== mocha || !own || options.withNeighbours) return { ...step, words }
  return { ...step, words, env: { ...step.env, [ONLY]: await writeMochaChoice(own, copy) } }
}

export async function commandsFor(check: Check, copy: GradedCopy): Promise<TestCommands | null> {
  // With Yarn's Plug'n'Play only Yarn can start a tool.
  if (copy.has(/^\.pnp\.c?js$/)) return null
  const steps = (await stepsOf(check, copy.files)).filter(({ kind }) => kind !== "lint")
  const builds = takeWhile(steps, ({ kind }) => kind === "build")
  const tests = steps.slice(builds.length).map((step, index) => withHooks(step, index, copy))
  const isOurs = tests.some(({ words, env }) => runnerOf(words) ?? env.npm_lifecycle_event)
  if (!isOurs || steps.some((step) => lineOf(step, check.dir).includes("$npm_"))) return null
  const together = (some: Step[]) =>
    asCheck(
      check,
      some.map((step) => tolerantLineOf(step, check.dir)),
    )
  return {
    builds: builds.length > 0 ? [{ ...together(builds), runsTests: false, junit: undefined }] : [],
    all: together(tests),
    async some(keys, options) {
      const parsed = compact(keys?.map(parseKey) ?? [])
      const hasRunner = ({ step }: TestKey) => step !== "" && runnerOf(tests[Number(step)]?.words ?? [])
      const known = parsed.length === keys?.length && parsed.every(hasRunner) ? parsed : null
      return [together(compact(await Promise.all(tests.map((step) => narrowed(step, known, options, copy)))))]
    },
  }
}
