import { spawnSync } from "node:child_process"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { stripVTControlCharacters, styleText } from "node:util"
import { headlineOf, linesToShow } from "../../src/protocol/grades.ts"
import { PLUGIN_DIR, runOpencode } from "../../test/support/opencode.ts"
import { ROOT } from "../lib/setup.mjs"
import { PROMPT } from "./script.mjs"

const MAX_LINES = 14
const TIMEOUT_MS = 15 * 60_000

const bold = (text) => (process.stdout.isTTY ? styleText("bold", text) : text)

function printIndented(text, limit = MAX_LINES) {
  const lines = stripVTControlCharacters(text).trimEnd().split("\n")
  for (const line of lines.slice(0, limit)) console.log(`    ${line}`.trimEnd())
  if (lines.length > limit) console.log(`    (${lines.length - limit} more lines)`)
}

function printStep({ tool, state }) {
  const { filePath, command, pattern } = state.input ?? {}
  console.log(bold(`  > ${tool} ${stripVTControlCharacters(String(filePath ?? command ?? pattern ?? ""))}`.trimEnd()))
  if (state.status === "error") return printIndented(state.error)
  if (tool.startsWith("parallax_")) return printIndented(state.output)
  const changedLines = state.metadata?.diff?.split("\n").filter((line) => /^[+-](?![+-]{2} )/.test(line))
  if (changedLines) printIndented(changedLines.join("\n"))
}

/** A quick tool call ends before the text that announces it does, so calls are printed when their step ends. */
function eventPrinter() {
  const calls = []
  return ({ type, part, error }) => {
    if (type === "text" && part.text.trim()) console.log(`\n${stripVTControlCharacters(part.text.trim())}`)
    if (type === "tool_use") calls.push(part)
    if (type === "step_finish" || type === "error") calls.splice(0).forEach(printStep)
    if (type === "error") console.log(`\nOpenCode reports: ${error.data?.message ?? error.name}`)
  }
}

function withPlugin(env) {
  const config = JSON.parse(env.OPENCODE_CONFIG_CONTENT)
  const plugin = [...(config.plugin ?? []), pathToFileURL(PLUGIN_DIR).href]
  return { ...env, OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, plugin }) }
}

/** The scripted model says its lines whatever it hears, so this checks that they were true. */
function requireLineTurnedTested({ events }, grades) {
  const firstClose = events.find(({ part }) => part?.tool === "parallax_receipt")
  if (!firstClose?.part.state.output?.includes("No test runs src/split.js"))
    throw new Error("\nThe agent was not told of the untested line.")
  const lines = grades ? linesToShow(grades) : []
  if (lines.length === 0 || lines.some(({ grade }) => grade !== "tested"))
    throw new Error("\nThe new test did not leave every changed line tested.")
}

/** Runs the change under `opencode run`. Throws unless the CLI then finds it verified. */
export async function showInTerminal({ project: cwd, env, model }) {
  console.log(`\n${bold(`You: ${PROMPT}`)}`)
  const run = await runOpencode({
    cwd,
    env: withPlugin(env),
    agent: "parallax",
    prompt: PROMPT,
    args: model ? ["--model", model] : [],
    timeoutMs: TIMEOUT_MS,
    onEvent: eventPrinter(),
  })
  if (run.timedOut) throw new Error(`OpenCode did not finish in ${TIMEOUT_MS / 60_000} minutes.`)
  if (run.code !== 0) {
    const advice = model ? `Check that \`npx opencode models\` lists ${model} and that you are logged in.` : ""
    throw new Error(`OpenCode exited with ${run.code}. ${advice}\n${run.stderr}`.trim())
  }

  const parallax = (...args) =>
    spawnSync(process.execPath, [join(ROOT, "dist", "cli.js"), ...args], { cwd, env, encoding: "utf8" })
  for (const command of ["receipts", "trace", "diff"]) {
    const { stdout, stderr } = parallax(command)
    console.log(`\n${bold(`$ parallax ${command}`)}`)
    printIndented(stdout + stderr, Infinity)
  }
  const { state = "unknown", grades = null } = JSON.parse(parallax("trace", "--json").stdout || "{}")
  if (state !== "verified") throw new Error(`\nThe change is not verified: its state is ${state}.`)
  console.log(`\n${bold("Verified")}: the project's own check passed on exactly the files that are on disk.`)
  if (!model) requireLineTurnedTested(run, grades)
  const headline = headlineOf(grades)
  if (headline) console.log(`${bold(headline)}: Parallax broke each of those, and a test failed.`)
}
