import * as vscode from "vscode"
import { CodeMap, describeIndex, findEntities, indexSummary } from "../../engine/packs"
import { type CodeEntity, type CodeType, type Relation, RELATIONS } from "../../protocol/codemap"
import type { ProjectCall } from "../app"
import { run } from "../commands/run"
import { pickLive } from "../live-pick"
import { notify } from "../notify"
import { count, inert } from "../text"
import type { Project } from "../workspace/project"

const SHOWN = 100
const ICONS: Partial<Record<CodeType, string>> = { module: "file", const: "constant", type: "type-parameter" }
/** A heading stands to the right of its first row, so it has that row as its subject. */
const HEADINGS: Record<Relation, string> = {
  "imported by": "imports",
  "inherited by": "inherits from",
  inherits: "inherited by",
  imports: "imported by",
  "defined in": "defines",
  defines: "defined in",
}

const mapOf = (project: Project) => CodeMap.of(project.engine.workspace)

const withProgress = <T>(work: Promise<T>) =>
  vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Mapping the code" }, () => work)

const rowOf = (entity: CodeEntity) => ({
  entity,
  label: `$(symbol-${ICONS[entity.type] ?? entity.type}) ${inert(entity.name)}`,
  description: inert(entity.type === "module" ? entity.file : `${entity.file}:${entity.line}`),
})

const open = (project: Project, { file, line }: CodeEntity) =>
  run("parallax.openLocation", { project: project.key, location: { file, line } })

async function index({ app, project }: ProjectCall) {
  const report = await withProgress(mapOf(project).index())
  if (report.problems.length === 0) return notify.info(indexSummary(report))
  app.log.info(describeIndex(report))
  notify.warning(`${indexSummary(report)} Not fully mapped: ${count(report.problems.length, "file")}.`, {
    "Show Log": () => app.log.show(),
  })
}

async function pickEntity(project: Project, title: string) {
  const current = withProgress(mapOf(project).current())
  async function find(query: string) {
    const { graph } = await current
    const found = query ? findEntities(graph, query, undefined, SHOWN) : []
    return found.map((entity) => ({ ...rowOf(entity), detail: inert(entity.signature) }))
  }
  return (await pickLive({ title, placeholder: "Type the name of a definition or a file", find }))?.entity
}

async function query({ project }: ProjectCall) {
  const entity = await pickEntity(project, "Code Map")
  if (entity) await open(project, entity)
}

/** The active file, with the class or function that the cursor is in. Without a mapped file, the user picks. */
async function subjectsOf(project: Project): Promise<CodeEntity[]> {
  const editor = vscode.window.activeTextEditor
  const path = editor && project.pathOf(editor.document.uri)
  const { graph } = await withProgress(mapOf(project).current())
  const file = path ? graph.entities.get(path) : undefined
  if (!editor || !file) return [await pickEntity(project, "Neighbours of…")].flatMap((picked) => picked ?? [])
  const line = editor.selection.active.line + 1
  const around = graph.related(file.id, "defines").find((one) => one.line <= line && line <= one.endLine)
  return around ? [around, file] : [file]
}

async function neighbours({ project }: ProjectCall) {
  const subjects = await subjectsOf(project)
  if (subjects.length === 0) return
  const { graph } = await mapOf(project).current()
  const rows = subjects.flatMap(({ id, name }) =>
    RELATIONS.filter((relation) => subjects.length === 1 || !relation.startsWith("define")).flatMap((relation) => {
      const related = graph.related(id, relation).map(rowOf)
      const heading = {
        label: inert(`${HEADINGS[relation]} ${name}`),
        kind: vscode.QuickPickItemKind.Separator,
        entity: null,
      }
      return related.length > 0 ? [heading, ...related] : []
    }),
  )
  const names = subjects.map(({ name }) => inert(name)).join(" in ")
  if (rows.length === 0) return notify.info(`${names} has no neighbours in the code map.`)
  const picked = await vscode.window.showQuickPick(rows, { title: `Neighbours of ${names}`, matchOnDescription: true })
  if (picked?.entity) await open(project, picked.entity)
}

export const CODE_MAP_COMMANDS = {
  "parallax.code.index": { inProject: index },
  "parallax.code.query": { inProject: query },
  "parallax.code.neighbours": { inProject: neighbours },
}
