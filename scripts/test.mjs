// npm test [-- suite or path ...] [mocha options]
// It leaves out the files named *.slow.test.ts, unless they are selected or --all is given.
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs"
import { availableParallelism, tmpdir } from "node:os"
import { join } from "node:path"
import { fail, install, ROOT, runScript } from "./lib/setup.mjs"

/** The short files come last, where they fill the gaps beside the last long one. */
const SLOWEST_FIRST = ["editor", "opencode", "faults", "engine", "cli"]
const TAKES_A_VALUE = /^(-[gfst]|--(grep|fgrep|slow|timeout|jobs|retries|ignore|exclude))$/

process.chdir(ROOT)
const scratch = mkdtempSync(join(tmpdir(), "parallax-counts-"))
const countsFile = join(scratch, "counts.json")
const readCounts = () => (existsSync(countsFile) ? JSON.parse(readFileSync(countsFile, "utf8")) : {})

// However the run ends, this is its last line, and a run that broke never reads "0 failed".
process.once("exit", (code) => {
  const { passes = 0, failures, pending } = readCounts()
  rmSync(scratch, { recursive: true })
  console.log(`${passes} passed, ${failures || (code ? 1 : 0)} failed${pending ? `, ${pending} skipped` : ""}`)
})

const hasTests = (dir) => readdirSync(dir, { recursive: true }).some((file) => file.endsWith(".test.ts"))
const isDirectory = (path) => statSync(path, { throwIfNoEntry: false })?.isDirectory()
const testsIn = (dir) => `${dir.replaceAll("\\", "/").replace(/\/$/, "")}/**/*.test.ts`
const suites = [...new Set([...SLOWEST_FIRST, ...readdirSync("test")])].filter(
  (name) => name !== "fixtures" && isDirectory(`test/${name}`) && hasTests(`test/${name}`),
)

function specOf(selection) {
  if (suites.includes(selection)) return testsIn(`test/${selection}`)
  if (isDirectory(selection)) return testsIn(selection)
  if (existsSync(selection) || selection.includes("*")) return selection
  fail(`There is no suite or file named ${selection}. The suites are ${suites.join(", ")}.`, 2)
}

const args = process.argv.slice(2).filter((arg) => arg !== "--all")
const isOption = (arg, index) => arg.startsWith("-") || TAKES_A_VALUE.test(args[index - 1] ?? "")
const selected = args.filter((arg, index) => !isOption(arg, index))
const specs = (selected.length ? selected : suites).map(specOf)
const withSlow = process.argv.includes("--all") || selected.length > 0

install()
runScript("package.mjs")

const options = [
  ...["--reporter", "./scripts/lib/reporter.mjs", "--reporter-option", `counts=${countsFile}`],
  ...["--ignore", "test/fixtures/**", "--fail-zero", ...(process.env.CI ? ["--forbid-only"] : [])],
  ...(withSlow ? [] : ["--ignore", "**/*.slow.test.ts"]),
  ...(args.includes("--jobs") ? [] : ["--parallel", "--jobs", String(Math.min(availableParallelism(), 4))]),
  ...args.filter(isOption),
]

const mocha = spawn(process.execPath, ["node_modules/mocha/bin/mocha.js", ...options, ...specs], { stdio: "inherit" })
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => mocha.kill("SIGINT"))
const [code] = await once(mocha, "close")
process.exitCode = code === 0 && readCounts().finished ? 0 : 1
