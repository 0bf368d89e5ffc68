import * as vscode from "vscode"
import { CONFIG_PATH } from "../../engine/paths"
import { run } from "../commands/run"
import type { Offers } from "../notify"
import { placesIn } from "../text"
import type { Project } from "../workspace/project"

const MOST_OFFERS = 2

export const canOpen = (uri: vscode.Uri) =>
  vscode.workspace.fs.stat(uri).then(
    ({ type }) => Boolean(type & vscode.FileType.File),
    () => false,
  )

/** A button for each of the project's files that a message names, which opens it at the line named. */
export async function offersToOpen(project: Project, message: string): Promise<Offers> {
  const offers: Offers = {}
  for (const location of placesIn(message)) {
    const target = { project: project.key, location }
    // The config is made if it is missing.
    if (location.file === CONFIG_PATH) offers["Open Config"] ??= () => run("parallax.openConfig", target)
    else if (await canOpen(project.uriOf(location.file)))
      offers[`Open ${location.file}`] ??= () => run("parallax.openLocation", target)
  }
  return Object.fromEntries(Object.entries(offers).slice(0, MOST_OFFERS))
}
