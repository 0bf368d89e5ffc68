import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { type Ending, supervise } from "../../base/process/supervise"
import type { Environment } from "../../protocol/checks"
import { ownServer } from "./launch"
import type { Opencode } from "./program"

const KEPT_OUTPUT = 64_000

/** Keeps a trial run of OpenCode from updating itself, and its plugin from starting a self-test. */
export const QUIET = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  PARALLAX_DRIFT_WATCH: "off",
}

/** Runs `work` in a new folder that only the user can read, and removes that afterwards. */
export async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "parallax-trial-")))
  try {
    return await work(folder)
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})
  }
}

/** OpenCode loads no plugin until an npm install in each config folder has ended. This makes one look installed. */
export async function skipInstall(folder: string) {
  await mkdir(join(folder, "node_modules"), { recursive: true })
  const lock = { packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }
  await writeFile(join(folder, "package-lock.json"), JSON.stringify(lock))
}

interface Trial {
  cwd: string
  env: Environment
  timeoutMs: number
  signal?: AbortSignal
  onOutput?: (sofar: string) => void
}

/** Runs OpenCode to its end, and leaves none of its processes behind. `output` is the end of both streams. */
export async function tryOpencode(path: string, args: string[], trial: Trial): Promise<Ending & { output: string }> {
  let output = ""
  const ending = await supervise(path, args, {
    ...trial,
    env: { ...trial.env, PWD: trial.cwd },
    onText(text) {
      output = (output + text).slice(-KEPT_OUTPUT)
      return Promise.resolve(trial.onOutput?.(output))
    },
  })
  return { ...ending, output }
}

/** One `opencode run`. With a title given, OpenCode asks no model for one. */
export function tryRun({ path, generation }: Omit<Opencode, "fault">, args: string[], trial: Trial) {
  return tryOpencode(path, ["run", ...ownServer(generation), "--title", "Parallax", ...args], trial)
}

export function describeEnding(ending: Ending) {
  if (ending.kind === "exit") return `OpenCode exited with code ${ending.code}`
  if (ending.kind === "signal") return `OpenCode was ended by ${ending.signal}`
  if (ending.kind === "not-started") return "OpenCode could not be started"
  return ending.kind === "timeout" ? "OpenCode did not finish in time" : "It was cancelled"
}
