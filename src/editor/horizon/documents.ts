import * as vscode from "vscode"
import * as z from "zod"
import { messageOf } from "../../base/errors"
import { featurePage, notesPage, reportPage, requireFeature } from "../../engine/horizon"
import { serveFiles } from "../documents/providers"
import { pageUri, servePages } from "../documents/rendered"
import { inert, oneLine } from "../text"
import type { Projects } from "../workspace/projects"

const TEXT_SCHEME = "parallax-horizon"
const OUTLINE_SCHEME = "parallax-plan"

const Query = z.object({
  project: z.string(),
  plan: z.string(),
  feature: z.string().optional(),
  notes: z.boolean().optional(),
})
type Query = z.infer<typeof Query>

export const reportUri = (query: Query, goal: string) => pageUri(TEXT_SCHEME, `Report: ${goal}`, query)
export const notesUri = (query: Query, goal: string) =>
  pageUri(TEXT_SCHEME, `Notes: ${goal}`, { ...query, notes: true })
export const featureUri = (query: Query, name: string) => pageUri(TEXT_SCHEME, name, query)

export function outlineUri(query: Query, goal: string) {
  const path = `/Plan: ${oneLine(goal, 40).replace(/[/\\]/g, "∕")}.json`
  return vscode.Uri.from({ scheme: OUTLINE_SCHEME, path, query: JSON.stringify(query) })
}

/** Serves reports, notes and features as rendered pages, and a plan as a file that is validated when it is saved. */
export function serveHorizonDocuments(projects: Projects, onDidChange: vscode.Event<void>): vscode.Disposable {
  async function open(uri: vscode.Uri) {
    const query = Query.parse(JSON.parse(uri.query))
    return { ...query, horizon: (await projects.get(query.project)).engine.horizon }
  }
  async function read(uri: vscode.Uri) {
    const { horizon, plan, feature, notes } = await open(uri)
    const view = await horizon.view(plan)
    if (feature) return featurePage(view, requireFeature(view.plan, feature))
    return notes ? notesPage(view.plan) : reportPage(view)
  }
  return vscode.Disposable.from(
    servePages(TEXT_SCHEME, { onDidChange, read }),
    serveFiles(OUTLINE_SCHEME, {
      read: (uri) => open(uri).then(async ({ horizon, plan }) => Buffer.from(await horizon.outline(plan))),
      async write(uri, content) {
        const { horizon, plan } = await open(uri)
        await horizon.edit(plan, Buffer.from(content).toString()).catch((error: unknown) => {
          throw new Error(inert(messageOf(error)))
        })
      },
    }),
  )
}
