import { parseArgs } from "node:util"
import { enableTypeScript, fail, install, runScript } from "./lib/setup.mjs"

const USAGE = `Usage: npm start [-- options]

Has OpenCode fix a bug in a copy of sample/, under Parallax. It opens desktop VS Code where there is one, and
otherwise runs in this terminal. Your own OpenCode and VS Code settings stay as they are.

  --model provider/id   use one of your own models instead of the scripted one
  --web                 serve the editor to a browser, on loopback and with a password
  --terminal            run in this terminal even where there is VS Code
  --help                show this text`

function readOptions() {
  const flag = { type: "boolean" }
  const { values } = parseArgs({
    options: { model: { type: "string" }, web: flag, terminal: flag, help: { ...flag, short: "h" } },
  })
  if (values.web && values.terminal) throw new Error("Choose either --web or --terminal.")
  if (values.model !== undefined && !/^[^\s/]+\/\S+$/.test(values.model))
    throw new Error(`--model takes provider/id, as \`opencode models\` lists them, not "${values.model}".`)
  return values
}

let options
try {
  options = readOptions()
} catch (error) {
  fail(`${error.message}\n\n${USAGE}`, 2)
}
if (options.help) {
  console.log(USAGE)
  process.exit(0)
}

install()
await enableTypeScript()
const { findDesktop, showOnDesktop, showOnWeb } = await import("./demo/editor.mjs")
const { showInTerminal } = await import("./demo/terminal.mjs")
const { setStage } = await import("./demo/stage.mjs")

try {
  const desktop = options.web || options.terminal ? undefined : findDesktop()
  const inEditor = Boolean(options.web || desktop)
  if (!inEditor && !options.terminal)
    console.log(
      "There is no desktop VS Code here, so this runs in the terminal. `npm start -- --web` serves an editor.",
    )
  runScript(inEditor ? "package.mjs" : "build.mjs")
  const stage = await setStage({ model: options.model, pauseMs: inEditor ? 2000 : 0 })
  if (options.web) await showOnWeb(stage)
  else if (desktop) await showOnDesktop(stage, desktop)
  else await showInTerminal(stage)
  await stage.close()
} catch (error) {
  fail(error.message)
}
