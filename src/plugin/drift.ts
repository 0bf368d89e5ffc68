import { setTimeout as sleep } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { driftWarning, isWatchOff, watchDrift } from "../host/drift/watch"
import { driftFolder, readReport } from "../host/drift/records"
import { judgeVersion } from "../host/program"
import type { OpenCodeConfig } from "./opencode"

/** Leaves the processor to the OpenCode that the user is waiting for. A command such as `models` is over by then. */
const HEAD_START_MS = 5000

export const DRIFT_COMMAND = "parallax-drift"

/** A plain template, so that it works when hooks do not. No model sees it until the user runs it. */
export function registerDriftCommand(config: OpenCodeConfig, template: string) {
  const commands = (config.command ??= {})
  commands[DRIFT_COMMAND] ??= {
    description: "[report]: triage a failed self-test, and propose repairs on a branch",
    template: template.replace("REPORTS", () => driftFolder()),
    agent: "parallax",
  }
}

interface Host {
  version(): Promise<string | undefined>
  warn(message: string): void
  /** `opencode run` is often over before a self-test is, so its exit waits for the test. */
  isSingleRun: boolean
}

/** The drift watch of someone who has no editor. One serves all folders of a process. */
export class DriftWatch {
  private readonly closing = new AbortController()
  private readonly hurry = new AbortController()
  private readonly warned = new Set<string>()
  private readonly watching: Promise<void>

  constructor(private readonly host: Host) {
    // A fault here must not cost the user their session. Doctor shows that the version is untested.
    this.watching = isWatchOff(process.env) ? Promise.resolve() : this.watch().catch(() => {})
  }

  /** Says a standing failure again, once in each session. */
  async remind(session: string) {
    if (this.warned.has(session)) return
    this.warned.add(session)
    const version = await this.host.version()
    const report = version ? await readReport(version) : null
    if (report && report.outcome !== "clean") this.host.warn(`${driftWarning(report)} Run \`parallax doctor\`.`)
  }

  async dispose() {
    if (!this.host.isSingleRun) this.closing.abort()
    this.hurry.abort()
    await this.watching
  }

  private async watch() {
    const { signal } = this.closing
    await sleep(HEAD_START_MS, null, { signal: this.hurry.signal, ref: false }).catch(() => {})
    if (signal.aborted) return
    const opencode = judgeVersion(process.execPath, (await this.host.version()) ?? "")
    if (opencode.fault) return
    const known = await readReport(opencode.version)
    const plugin = fileURLToPath(new URL(".", import.meta.url))
    const report = await watchDrift({ opencode, plugin, env: process.env, signal })
    const isNews = report?.at !== known?.at || this.warned.size === 0
    if (report && report.outcome !== "clean" && isNews && !signal.aborted)
      this.host.warn(`${driftWarning(report)} Run \`parallax doctor\`.`)
  }
}
