// npm run replay -- CLONE [--commits N] [--from REV] [--setup COMMAND]
import { resolve } from "node:path"
import { parseArgs } from "node:util"
import { enableTypeScript, fail, install } from "./lib/setup.mjs"

const USAGE = `Usage: npm run replay -- CLONE [--commits N] [--from REV] [--setup COMMAND]

Replays the first-parent commits of a local clone as an agent's changes, in a scratch copy.
It runs that project's checks with your rights, and never alters the clone.

  --commits N      how many (default 100)
  --from REV       the oldest commit to replay (default: the last N up to HEAD)
  --setup COMMAND  a shell command that installs dependencies, run once in the copy`

function readArguments() {
  const text = { type: "string" }
  const options = { commits: { ...text, default: "100" }, from: text, setup: text, help: { type: "boolean" } }
  try {
    return parseArgs({ options, allowPositionals: true })
  } catch (error) {
    fail(`${error.message}\n\n${USAGE}`, 2)
  }
}

const { values, positionals } = readArguments()
if (values.help) fail(USAGE, 0)
if (positionals.length !== 1) fail(USAGE, 2)
if (!/^[1-9]\d*$/.test(values.commits)) fail(`--commits takes a whole number above 0, not "${values.commits}".`, 2)

install()
await enableTypeScript()
const { ParallaxError } = await import("../src/base/errors.ts")
const { replay } = await import("./replay/replay.ts")
const { describeOutcome, summarise } = await import("./replay/report.ts")

// The copy is removed on exit, which a signal would skip.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130))

const outcomes = []
try {
  // npm runs scripts in this project's root, and a relative path is meant from where it was typed.
  const clone = resolve(process.env.INIT_CWD ?? ".", positionals[0])
  for await (const outcome of replay(clone, { ...values, commits: Number(values.commits) })) {
    console.log(describeOutcome(outcome))
    outcomes.push(outcome)
  }
} catch (error) {
  if (error instanceof ParallaxError) fail(error.message, 2)
  throw error
}
console.log(`\n${summarise(outcomes)}`)
process.exit(outcomes.every(({ state }) => state === "verified" || state === "empty") ? 0 : 1)
