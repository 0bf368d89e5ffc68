// Shares the extension host with Parallax. Each time the file `ask` appears in PARALLAX_PROBE, it writes to `calls`
// how often V8 has entered a function of Parallax since the time before.
const { existsSync, renameSync, writeFileSync } = process.getBuiltinModule("node:fs")
const { Session } = process.getBuiltinModule("node:inspector/promises")
const { join } = process.getBuiltinModule("node:path")

// eslint-disable-next-line @typescript-eslint/no-require-imports -- the editor hands it out in no other way
const { window } = require("vscode")

const [ASK, CALLS] = ["ask", "calls"].map((name) => join(process.env.PARALLAX_PROBE, name))
let session
// The editor calls every listener when the user has gone quiet. That one call is not Parallax's doing.
let windowEvents = 0
window.onDidChangeWindowState(() => windowEvents++)

async function countCalls() {
  if (!session) {
    session = new Session()
    session.connect()
    await session.post("Profiler.enable")
    await session.post("Profiler.startPreciseCoverage", { callCount: true })
  }
  const { result } = await session.post("Profiler.takePreciseCoverage")
  const ours = result.filter(({ url }) => /parallax-[\d.]+[\\/]dist[\\/]/.test(url))
  const calls = ours.flatMap(({ functions }) => functions).reduce((sum, { ranges }) => sum + ranges[0].count, 0)
  const own = calls - windowEvents
  windowEvents = 0
  return own
}

exports.activate = async function answer() {
  if (existsSync(ASK)) {
    writeFileSync(ASK, String(await countCalls()))
    renameSync(ASK, CALLS)
  }
  setTimeout(answer, 200)
}
