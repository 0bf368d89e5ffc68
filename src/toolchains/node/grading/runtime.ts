/** The code that runs inside the project's processes. It takes what it needs early, since tests mock everything. */
import { writeFile } from "node:fs/promises"
import { join } from "node:path"
import type { Environment } from "../../../protocol/checks"
import type { GradedCopy, Harness } from "../../grading"
import { CURRENT_TEST, MOCHA_HOOKS, NODE_TEST_HOOKS } from "./current-test"

const literal = JSON.stringify

const runtimeFile = ({ folder }: Harness) => join(folder, "runtime.js")
const preloadFile = ({ folder }: Harness) => join(folder, "preload.cjs")
export const mochaHooksFile = ({ folder }: Harness) => join(folder, "mocha.cjs")

/** For NODE_OPTIONS. */
export const preloadOption = (harness: Harness) => `--require ${literal(preloadFile(harness))}`

/** The body of a function of `process` and `fs`. It gives a function that makes `on` for one global object. */
const runtime = ({ hits, chosen, mostFirings }: Harness) => String.raw`
const { writeSync } = fs
const { stringify } = JSON
const { env, pid } = process
const kill = process.kill.bind(process)
const chosen = Number(fs.readFileSync(${literal(chosen)}, "utf8"))
const hits = fs.openSync(${literal(hits)}, "a")
let firings = 0

// mock-fs replaces what lies below fs.
let writeString
try {
  if (!process.execArgv.includes("--pending-deprecation")) writeString = process.binding("fs").writeString
} catch {}
function append(line) {
  try {
    writeSync(hits, line + "\n")
  } catch (error) {
    if (!writeString?.(hits, line + "\n", null, "utf8", undefined, {})) throw error
  }
}
${CURRENT_TEST}
function connect(scope) {
  const runner = runnerIn(scope)
  let seen, test, key
  return (id) => {
    if (id === 0) return false
    const now = runner.current()
    if (!seen || now !== test) {
      seen = {}
      test = now
      key = runner.keyOf(now)
    }
    if (!seen[id]) append(id + "\t" + key)
    seen[id] = true
    if (id !== chosen) return false
    if (++firings > ${mostFirings}) {
      append("endless")
      kill(pid, "SIGKILL")
    }
    return true
  }
}
connect.enter = enter
// Jest gives its tests a copy of process, which keeps functions as they are.
Object.defineProperty(process, "__parallax", { value: connect, configurable: true })
return connect
`

const preload = (harness: Harness) => String.raw`
const connect = process.__parallax ?? ((process, fs) => {${runtime(harness)}})(process, require("fs"))
${NODE_TEST_HOOKS}
// A switch can change a type that is inferred, which must not fail the files that use it.
const Module = require("module")
const { _compile } = Module.prototype
Module.prototype._compile = function (...args) {
  const result = _compile.apply(this, args)
  if (/ts-jest.*config-set\.js$/.test(args[1])) this.exports.ConfigSet.prototype.shouldReportDiagnostics = () => false
  return result
}
`

/** The body of a function that gives `on`, also where nothing was preloaded. Node before 20.16 has only the binding. */
const loader = (harness: Harness) => String.raw`
const scope = globalThis
const host = scope.process?.pid ? scope.process : scope.constructor.constructor("return process")()
if (host.__parallax) return host.__parallax(scope)
const raw = host.getBuiltinModule ? null : host.binding("fs")
const fs = !raw ? host.getBuiltinModule("fs") : {
  readFileSync: (path) => raw.internalModuleReadJSON(path)[0],
  openSync: (path) => raw.open(path, host.binding("constants").fs.O_APPEND | 1, 0, ...(raw.writeFileUtf8 ? [] : [undefined, {}])),
  writeSync() { throw new Error("Parallax cannot record what ran") },
}
return Function("process", "fs", fs.readFileSync(${literal(runtimeFile(harness))}, "utf8"))(host, fs)(scope)
`

/** Defines `on` under `name` in old JavaScript, with the rest in a string, where no compiler or bundler looks. */
export const definitionOf = (name: string, harness: Harness) =>
  `function ${name}(id) { return (${name}.on || (${name}.on = Function(${literal(loader(harness))})()))(id) }` +
  `var ${name}_early = (function () { try { return ${name}(0) } catch (_) {} })();`

export async function prepare({ harness, env }: GradedCopy): Promise<Environment> {
  await writeFile(runtimeFile(harness), runtime(harness))
  await writeFile(preloadFile(harness), preload(harness))
  await writeFile(mochaHooksFile(harness), MOCHA_HOOKS)
  return { NODE_OPTIONS: `${preloadOption(harness)} ${env.NODE_OPTIONS ?? ""}`.trim(), TS_NODE_LOG_ERROR: "true" }
}
