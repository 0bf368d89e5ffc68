/** Tells tests apart, with code that runs inside each runner. */
import * as z from "zod"

/** The variables that say which command of the check this is, which test started a process, and which tests to run. */
export const [STEP, STARTED_BY, ONLY] = ["PARALLAX_STEP", "PARALLAX_TEST", "PARALLAX_ONLY"]

/** Its titles are those of its suites and its own. Code that runs outside a test has fewer, or none. */
const TestKey = z.object({ step: z.string(), file: z.string(), titles: z.array(z.string()), isTest: z.boolean() })
export type TestKey = z.infer<typeof TestKey>

export function parseKey(key: string): TestKey | null {
  try {
    return TestKey.parse(JSON.parse(key))
  } catch {
    return null
  }
}

export function nameOf(key: string) {
  const { titles = [key], file = "" } = parseKey(key) ?? {}
  return titles.join(" > ") || file.replace(/.*[\\/]/, "")
}

/** Jest and Vitest say what runs through their global object. The hooks of other runners call `enter`. */
export const CURRENT_TEST = String.raw`
const step = env.${STEP} ?? ""
const keyFor = (file, titles, isTest) => (file ? stringify({ step, file, titles, isTest }) : "")
let entered = env.${STARTED_BY} ?? ""
// A runner that a test has started runs on behalf of that test.
const isNested = entered !== ""

function enter(file, titles, isTest) {
  if (!isNested) env.${STARTED_BY} = entered = keyFor(file, titles, isTest)
}

function runnerIn(scope) {
  const symbols = Object.getOwnPropertySymbols(scope)
  const behind = (name) => scope[symbols.find((symbol) => symbol.description === name)]
  const [circus, file] = [behind("JEST_STATE_SYMBOL"), behind("$$jest-matchers-object")?.state?.testPath]
  if (!isNested && circus && file) {
    const titlesOf = (block) => (block?.parent ? [...titlesOf(block.parent), block.name] : [])
    return { current: () => circus.currentlyRunningTest, keyOf: (test) => keyFor(file, titlesOf(test), !!test) }
  }
  const worker = scope.__vitest_worker__
  const config = worker?.config
  // Files that share their modules can each see what another has left there.
  if (!isNested && worker && config?.isolate !== false && config?.poolOptions?.[config.pool]?.isolate !== false) {
    const titlesOf = (task) => (task && !task.filepath ? [...titlesOf(task.suite), task.name] : [])
    const isAlone = (task) => task?.type === "test" && !task.concurrent
    return {
      current: () => worker.current,
      keyOf: (task) => keyFor(worker.filepath, isAlone(task) ? titlesOf(task) : [], isAlone(task)),
    }
  }
  return { current: () => entered, keyOf: (key) => key }
}
`

/** node:test has no hook that leaves a file as it is, but it runs each test as an asynchronous resource. */
export const NODE_TEST_HOOKS = String.raw`
if (process.env.NODE_TEST_CONTEXT && !process.env.${STARTED_BY} && process.argv[1]) {
  const file = process.argv[1]
  const { prototype } = require("async_hooks").AsyncResource
  const { runInAsyncScope } = prototype
  const titlesOf = (test) => (test.parent ? [...titlesOf(test.parent), test.name] : [])
  connect.enter(file, [], false)
  prototype.runInAsyncScope = function (...args) {
    const kind = this.constructor.name
    if (kind === "Test" && this.parent) connect.enter(file, titlesOf(this), true)
    else if (kind === "Suite" || (kind === "TestHook" && !/Each$/.test(this.hookType))) connect.enter(file, [], false)
    return runInAsyncScope.apply(this, args)
  }
}
`

/** For reporters to finish writing. */
const REPORTING_MS = 500

/** Mocha adds the files on its command line to those of its settings, so it is narrowed from within. */
export const MOCHA_HOOKS = String.raw`
const { readFileSync, realpathSync } = require("fs")
const { resolve } = require("path")
const loaded = require("module").createRequire(realpathSync(process.argv[1]))("mocha")
const Mocha = loaded.default ?? loaded
const enter = process.__parallax?.enter ?? (() => {})

const { run } = Mocha.Runnable.prototype
Mocha.Runnable.prototype.run = function (...args) {
  const test = this.type === "test" ? this : /^"\w+ each"/.test(this.title) && this.ctx?.currentTest
  enter((test || this.parent).file, (test || this.parent).titlePath(), !!test)
  return run.apply(this, args)
}

// A test that fails may leave its server open, and Mocha would wait for that without end.
const { setTimeout } = globalThis
const { emit } = Mocha.Runner.prototype
Mocha.Runner.prototype.emit = function (event, ...args) {
  if (event === "end" && this.failures > 0) setTimeout(() => process.exit(1), ${REPORTING_MS}).unref()
  return emit.call(this, event, ...args)
}

if (process.env.${ONLY}) {
  const { otherFiles, tests } = JSON.parse(readFileSync(process.env.${ONLY}, "utf8"))
  const others = new Set(otherFiles)
  const isWanted = (test) => tests.some(({ titles }) => titles.every((title, at) => title === test.titlePath()[at]))
  const prune = (suite) => {
    suite.tests = suite.tests.filter(isWanted)
    suite.suites.forEach(prune)
  }
  for (const name of ["loadFiles", "loadFilesAsync"]) {
    const load = Mocha.prototype[name]
    Mocha.prototype[name] = function (...args) {
      this.files = this.files.filter((file) => !others.has(resolve(file)))
      return load.apply(this, args)
    }
  }
  const { run } = Mocha.Runner.prototype
  Mocha.Runner.prototype.run = function (...args) {
    prune(this.suite)
    return run.apply(this, args)
  }
}
`
