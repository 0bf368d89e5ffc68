// A syntax tree forgives what a browser refuses, such as a name declared twice, so the running engine's parser is asked.
// It compiles modules only behind a flag, which a worker can be given.
import { once } from "node:events"
import { Worker } from "node:worker_threads"

const COMPILE_EACH = `
const { Script, SourceTextModule } = require("node:vm")
const { parentPort, workerData } = require("node:worker_threads")
function compiles(Kind, text) {
  try {
    new Kind(text)
    return true
  } catch {
    return false
  }
}
parentPort.postMessage(workerData.map((text) => compiles(Script, text) || compiles(SourceTextModule, text)))
`

/** For each text, whether it is a valid script or module. None of them is run. */
export async function areValidJavaScript(texts: string[]): Promise<boolean[]> {
  if (texts.length === 0) return []
  const execArgv = ["--experimental-vm-modules", "--no-warnings"]
  const worker = new Worker(COMPILE_EACH, { eval: true, execArgv, env: {}, workerData: texts })
  const [answers] = (await once(worker, "message")) as [boolean[]]
  return answers
}
