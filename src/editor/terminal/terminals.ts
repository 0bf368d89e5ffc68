import * as vscode from "vscode"
import * as z from "zod"
import type { Peer } from "../../link/server"
import type { Environment } from "../../protocol/checks"
import { run } from "../commands/run"
import { Owner } from "../lifecycle"
import { notify } from "../notify"
import type { Project } from "../workspace/project"
import type { Projects } from "../workspace/projects"
import { GATE_OFF, type Gate } from "../workspace/view"

/** Silence is usual while OpenCode starts. The notification also waits out its 70 seconds with no npm registry. */
const SILENCE_MS = { alarm: 15_000, notification: 90_000 }
const AT_ONCE_MS = 15_000
const STORAGE_KEY = "terminals.v1"

const Launch = z.object({ id: z.string(), project: z.string(), name: z.string(), pid: z.int().optional() })
type Launch = z.infer<typeof Launch>

interface Session {
  launch: Launch
  terminal: vscode.Terminal
  /** Since when the plugin has not been connected. */
  silentSince: number | null
  warned: boolean
  onExit?(code: number | undefined): void
}

/** The terminals that run OpenCode for us, one for each folder, and whether the plugin in each has said hello. */
export class Terminals extends Owner {
  private readonly sessions = new Map<string, Session>()
  /** Launches from before a reload, whose terminals VS Code has not handed back yet. */
  private earlier: Launch[]
  private timer: NodeJS.Timeout | undefined

  constructor(
    private readonly projects: Projects,
    private readonly storage: vscode.Memento,
  ) {
    super()
    const { window } = vscode
    this.earlier = z.array(Launch).catch([]).parse(storage.get(STORAGE_KEY))
    this.own({ dispose: () => clearTimeout(this.timer) })
    this.own(projects.onDidChange(() => this.updateGates()))
    this.own(window.onDidCloseTerminal((terminal) => this.closed(terminal)))
    for (const event of [window.onDidOpenTerminal, window.onDidChangeTerminalState])
      this.own(event((terminal) => this.recognize(terminal)))
    this.own(window.onDidChangeActiveTerminal((terminal) => terminal && this.activated(terminal)))
    this.own(window.onDidChangeActiveTerminal(() => this.publishKey()))
    for (const terminal of window.terminals) void this.recognize(terminal)
  }

  of(project: Project): vscode.Terminal | undefined {
    return this.sessions.get(project.key)?.terminal
  }

  /** The OpenCode in our terminal, or else one that was started elsewhere. */
  peerOf(project: Project): Peer | undefined {
    return this.ownPeer(project) ?? project.peers().at(-1)
  }

  /** A person's check runs in the environment that the agent's would have. */
  envOf(project: Project): Environment {
    return this.peerOf(project)?.hello.env ?? process.env
  }

  open(
    project: Project,
    id: string,
    options: vscode.TerminalOptions & { name: string },
    onExitAtOnce: (code: number | undefined) => void,
  ): void {
    const terminal = vscode.window.createTerminal(options)
    const launch: Launch = { id, project: project.key, name: options.name }
    const startedAt = Date.now()
    const session = this.track(launch, terminal)
    session.onExit = (code) => {
      // A clean exit after a hello is a user who has changed their mind.
      if (Date.now() - startedAt < AT_ONCE_MS && (code !== 0 || session.silentSince === startedAt)) onExitAtOnce(code)
    }
    session.silentSince = startedAt
    terminal.show()
    void terminal.processId.then((pid) => {
      launch.pid = pid
      this.save()
    })
  }

  close(project: Project): void {
    const terminal = this.of(project)
    this.sessions.delete(project.key)
    terminal?.dispose()
    this.save()
    this.updateGates()
  }

  private track(launch: Launch, terminal: vscode.Terminal): Session {
    const session = { launch, terminal, silentSince: Date.now(), warned: false }
    this.sessions.set(launch.project, session)
    this.earlier = this.earlier.filter((other) => other !== launch)
    this.publishKey()
    this.updateGates()
    return session
  }

  /** A reload keeps the process but not the terminal's options. A restart runs it anew, under the same name. */
  private async recognize(terminal: vscode.Terminal): Promise<void> {
    if (!this.earlier.length) return
    const pid = await terminal.processId
    if (terminal.exitStatus || this.sessionIn(terminal)) return
    const launch =
      this.earlier.find((known) => pid !== undefined && known.pid === pid) ??
      this.earlier.find((known) => known.name === terminal.name)
    if (!launch || this.sessions.has(launch.project)) return
    launch.pid = pid
    this.track(launch, terminal)
    this.save()
  }

  private async activated(terminal: vscode.Terminal): Promise<void> {
    await this.recognize(terminal)
    const key = this.sessionIn(terminal)?.launch.project
    this.projects.setActive(this.projects.all.find((project) => project.key === key))
  }

  private closed(terminal: vscode.Terminal): void {
    const session = this.sessionIn(terminal)
    const reason = terminal.exitStatus?.reason
    if (!session || reason === vscode.TerminalExitReason.Shutdown) return
    this.sessions.delete(session.launch.project)
    this.save()
    this.updateGates()
    if (reason === vscode.TerminalExitReason.Process) session.onExit?.(terminal.exitStatus?.code)
  }

  /** OpenCode's menu is on Ctrl+P, which VS Code would keep for itself. */
  private publishKey(): void {
    const terminal = vscode.window.activeTerminal
    void vscode.commands.executeCommand("setContext", "parallax.inOpencode", !!terminal && !!this.sessionIn(terminal))
  }

  private sessionIn(terminal: vscode.Terminal): Session | undefined {
    return [...this.sessions.values()].find((session) => session.terminal === terminal)
  }

  private ownPeer(project: Project): Peer | undefined {
    const id = this.sessions.get(project.key)?.launch.id
    return project.peers().findLast((peer) => id !== undefined && peer.hello.launch === id)
  }

  private save(): void {
    const launches = [...this.sessions.values()].map((session) => session.launch)
    const awaited = this.earlier.filter((launch) => !this.sessions.has(launch.project))
    void this.storage.update(STORAGE_KEY, [...launches, ...awaited])
  }

  private updateGates(): void {
    for (const project of this.projects.all) project.setGate(this.gateOf(project))
    clearTimeout(this.timer)
    const now = Date.now()
    const waits = [...this.sessions.values()]
      .flatMap(({ silentSince }) => (silentSince ? Object.values(SILENCE_MS).map((ms) => silentSince + ms - now) : []))
      .filter((ms) => ms >= 0)
    if (waits.length && !this.disposed) this.timer = setTimeout(() => this.updateGates(), Math.min(...waits) + 10)
  }

  private gateOf(project: Project): Gate {
    const session = this.sessions.get(project.key)
    if (!session) return "not-running"
    const peer = this.ownPeer(project)
    if (peer) {
      session.silentSince = null
      return peer.compatible ? "on" : "outdated"
    }
    session.silentSince ??= Date.now()
    const silence = Date.now() - session.silentSince
    if (silence >= SILENCE_MS.notification && !session.warned) {
      session.warned = true
      warnOfOpenGate(project)
    }
    return silence < SILENCE_MS.alarm ? "starting" : "off"
  }
}

export function warnOfOpenGate(project: Project): void {
  notify.warning(`The gate is off. ${GATE_OFF}`, {
    "Restart OpenCode": () => run("parallax.restart", { project: project.key }),
    "Show Log": () => run("parallax.showLog"),
  })
}
