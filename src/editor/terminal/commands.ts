import { randomUUID } from "node:crypto"
import { realpath } from "node:fs/promises"
import { pathToFileURL } from "node:url"
import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { interfaceLaunch } from "../../opencode/program/launch"
import type { App, ProjectCall } from "../app"
import { run } from "../commands/run"
import type { LaunchOptions } from "../commands/target"
import { notify } from "../notify"
import { oneLine } from "../text"
import type { Project } from "../workspace/project"
import { warnOfClash } from "./clash"
import { isPure } from "./environment"
import { offerFix } from "./fixes"
import { terminalCommand, whyItExits } from "./program"
import { lastSessionOf } from "./prompt"
import { fileReference } from "./reference"
import { opencodeOf } from "./settings"
import { warnOfOpenGate } from "./terminals"

const launching = new WeakSet<Project>()

export const start = ({ app, project, target }: ProjectCall) => focusOrLaunch(app, project, target.launch ?? {})

const LAST_SESSION = { args: ["--continue"] }

export async function resume({ app, project }: ProjectCall): Promise<void> {
  const peer = app.terminals.of(project) && app.terminals.peerOf(project)
  const session = lastSessionOf(project)
  await focusOrLaunch(app, project, LAST_SESSION)
  if (peer?.compatible && session) await peer.send({ type: "show-session", session })
}

export function restart({ app, project }: ProjectCall): Promise<void> {
  const hasConversation = app.terminals.of(project) && lastSessionOf(project)
  app.terminals.close(project)
  return focusOrLaunch(app, project, hasConversation ? LAST_SESSION : {})
}

export function explainGate({ app, project }: ProjectCall): void {
  app.terminals.of(project)?.show()
  if (project.view.gate === "off") warnOfOpenGate(project)
}

/** The demo's way in. The variable outlives a reload, so remember that it was obeyed. */
export async function startFromEnvironment(app: App): Promise<void> {
  const prompt = process.env.PARALLAX_START_PROMPT
  await app.projects.ready()
  const project = app.projects.active
  if (!prompt || !project || app.context.workspaceState.get("startPrompt.v1") === prompt) return
  await app.context.workspaceState.update("startPrompt.v1", prompt)
  await vscode.commands.executeCommand("parallax.protocol.focus")
  await run("parallax.start", { project: project.key, launch: { args: ["--prompt", prompt] } })
}

export async function sendSelection(app: App): Promise<void> {
  const editor = vscode.window.activeTextEditor
  const project = editor && app.projects.containing(editor.document.uri)
  const path = editor && project?.pathOf(editor.document.uri)
  if (!editor || !project || !path) throw new ParallaxError("Open a file of this workspace, then select what to send.")

  const peer = app.terminals.peerOf(project)
  if (!peer)
    return notify.info("No OpenCode is connected to this folder yet.", {
      "Start OpenCode": () => run("parallax.start", { project: project.key }),
    })
  const references = new Set(editor.selections.map((selection) => fileReference(path, selection)))
  await peer.send({ type: "append-prompt", text: `${[...references].join(" ")} ` })
  app.terminals.of(project)?.show()
}

async function focusOrLaunch(app: App, project: Project, options: LaunchOptions): Promise<void> {
  const terminal = app.terminals.of(project)
  if (terminal) return terminal.show()
  if (launching.has(project)) return
  launching.add(project)
  const progress = { location: vscode.ProgressLocation.Window, title: "Starting OpenCode" }
  try {
    await vscode.window.withProgress(progress, () => launch(app, project, options))
  } finally {
    launching.delete(project)
  }
}

async function launch(app: App, project: Project, options: LaunchOptions): Promise<void> {
  const { platform } = process
  const folder = project.folder.uri.fsPath
  const again = (extra: LaunchOptions = {}) =>
    run("parallax.start", { project: project.key, launch: { ...options, ...extra } })

  const { env, program } = await opencodeOf(project)
  if (isPure(env) && !options.allowPlugins)
    return notify.warning("OPENCODE_PURE is set, so OpenCode would load no plugin and Parallax could gate nothing.", {
      "Start with Plugins": () => again({ allowPlugins: true }),
    })

  if (program.fault) {
    app.log.warn(`${program.message} PATH is ${env.PATH}`)
    return offerFix(program, project.folder, again)
  }

  const id = randomUUID()
  const injection = {
    generation: program.generation,
    content: env.OPENCODE_CONFIG_CONTENT,
    url: pathToFileURL(await realpath(app.context.asAbsolutePath("dist/plugin"))).href,
    options: { editor: app.windowName, launch: id },
  }
  const { args, config } = interfaceLaunch(injection, options.agent ?? "parallax")

  app.doctor.drift.check(program, env)
  if (program.generation === "v1") warnOfClash(project, env).catch((error: unknown) => app.log.warn(String(error)))
  await project.begin()
  // A terminal from before a reload may have come back meanwhile.
  const revived = app.terminals.of(project)
  if (revived) return revived.show()

  app.log.info(`${project.folder.name}: starting OpenCode ${program.version} from ${program.path}`)
  const terminal = {
    ...terminalCommand(program.path, [...args, ...(options.args ?? [])], env, platform),
    name: app.projects.all.length > 1 ? `OpenCode (${project.folder.name})` : "OpenCode (Parallax)",
    cwd: project.folder.uri,
    // The Python extensions type their `activate` into every new terminal that lacks this. `show` still opens it.
    hideFromUser: true,
    iconPath: new vscode.ThemeIcon("shield"),
    location: { viewColumn: vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active },
    env: {
      OPENCODE_CONFIG_CONTENT: config,
      OPENCODE_PURE: null,
      // The plugin looks for this window there, so both must mean the same folder.
      PARALLAX_HOME: process.env.PARALLAX_HOME ?? null,
      PARALLAX_START_PROMPT: null,
    },
  }
  app.terminals.open(project, id, terminal, (code) => {
    void whyItExits(program, env, folder).then((why) => {
      const exited = `OpenCode exited at once${code === undefined ? "" : ` with code ${code}`}.`
      app.log.error(`${project.folder.name}: ${exited} ${oneLine(why, 4000)}`)
      notify.error(`${exited} ${oneLine(why, 300) || "Run opencode in a terminal to see why."}`, {
        "Try Again": again,
        "Show Log": () => run("parallax.showLog"),
      })
    })
  })
}
