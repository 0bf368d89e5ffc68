import * as vscode from "vscode"
import { messageOf, ParallaxError } from "../../base/errors"
import { renderCost, reportCost } from "../../engine/packs"
import { readUsage } from "../../opencode/program/usage"
import type { CostQuery } from "../../protocol/cost"
import type { ProjectCall } from "../app"
import { opencodeOf } from "../terminal/settings"
import type { Project } from "../workspace/project"
import { costUri } from "./uris"

const PERIODS = [
  { label: "This Project", description: "last 7 days", query: { days: 7 } },
  { label: "This Project", description: "last 24 hours", query: { days: 1 } },
  { label: "This Project", description: "last 30 days", query: { days: 30 } },
  { label: "All Projects", description: "last 30 days", query: { days: 30, all: true } },
]

export async function showCost({ project }: ProjectCall): Promise<void> {
  const picked = await vscode.window.showQuickPick(PERIODS, {
    title: "Cost",
    matchOnDescription: true,
    ignoreFocusOut: true,
  })
  if (picked) await vscode.window.showTextDocument(costUri(project.key, picked.query))
}

export async function costText(project: Project, query: CostQuery): Promise<string> {
  async function usage(since: number) {
    const { program, env } = await opencodeOf(project)
    if (program.fault) throw new ParallaxError(program.message, "UNAVAILABLE")
    return readUsage(program.path, env, since)
  }
  return reportCost(project.engine.workspace, query, usage).then(renderCost, messageOf)
}
