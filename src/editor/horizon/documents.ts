import * as vscode from "vscode"
import * as z from "zod"
import { messageOf } from "../../base/errors"
import { describeFeature, describeNotes, renderReport, requireFeature } from "../../engine/horizon"
import { serveFiles, serveLiveText } from "../documents/providers"
import { inert } from "../text"
import type { Projects } from "../workspace/projects"

const TEXT_SCHEME = "parallax-horizon"
const OUTLINE_SCHEME = "parallax-plan"

const Query = z.object({ project: z.string(), plan: z.string(), feature: z.string().optional() })
type Query = z.infer<typeof Query>

const uriOf = (scheme: string, path: string, query: Query) =>
  vscode.Uri.from({ scheme, path, query: JSON.stringify(query) })

// These are plain text, since a Markdown preview would load whatever a model's text points to.
export const reportUri = (query: Query) => uriOf(TEXT_SCHEME, "/Report.txt", query)
export const notesUri = (query: Query) => uriOf(TEXT_SCHEME, "/Notes.txt", query)
export const featureUri = (query: Query) => uriOf(TEXT_SCHEME, `/Feature ${query.feature}.txt`, query)
export const outlineUri = (query: Query) => uriOf(OUTLINE_SCHEME, `/Plan ${query.plan}.json`, query)

/** Serves reports, notes and features as live text, and a plan as a file that is validated when it is saved. */
export function serveHorizonDocuments(projects: Projects, onDidChange: vscode.Event<void>): vscode.Disposable {
  async function open(uri: vscode.Uri) {
    const query = Query.parse(JSON.parse(uri.query))
    return { ...query, horizon: (await projects.get(query.project)).engine.horizon }
  }
  async function read(uri: vscode.Uri) {
    const { horizon, plan, feature } = await open(uri)
    const view = await horizon.view(plan)
    if (feature) return describeFeature(requireFeature(view.plan, feature))
    return uri.path === "/Notes.txt" ? describeNotes(view.plan) : renderReport(view)
  }
  return vscode.Disposable.from(
    serveLiveText(TEXT_SCHEME, { onDidChange, read }),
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
