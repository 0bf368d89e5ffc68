import { upperFirst } from "es-toolkit"
import * as vscode from "vscode"
import { damagedMemory, forget, listMemory, remember, searchMemory } from "../../engine/packs"
import type { Memory, MemoryKind } from "../../protocol/memory"
import type { ProjectCall } from "../app"
import { agrees } from "../ask"
import { run } from "../commands/run"
import { pickLive } from "../live-pick"
import { notify } from "../notify"
import { dotted, inert, oneLine } from "../text"

const SHOWN = 200

const KINDS: Record<MemoryKind, string> = {
  decision: "What was chosen, and why",
  convention: "How things are done here",
  lesson: "What went wrong, and how to avoid it",
  note: "Anything else",
}

async function add({ project }: ProjectCall) {
  const editor = vscode.window.activeTextEditor
  const text = await vscode.window.showInputBox({
    title: "Add to Project Memory",
    prompt: "Name a file, and the entry is marked when that file changes.",
    value: editor && oneLine(editor.document.getText(editor.selection), 2000),
    ignoreFocusOut: true,
    validateInput: (value) => (/[\p{L}\p{N}]/u.test(value) ? null : "Write what to remember."),
  })
  if (!text) return
  const kinds = Object.entries(KINDS).map(([name, description]) => ({ label: upperFirst(name), description, name }))
  const picked = await vscode.window.showQuickPick(kinds, { title: "What is it?", ignoreFocusOut: true })
  if (!picked) return
  const kind = picked.name as MemoryKind
  const { entry, isNew } = await remember(project.engine.workspace, { text, kind, source: "user" })
  notify.info(isNew ? `Stored in ${entry.path}. Commit it to share it.` : `${entry.path} already says this.`, {
    Open: () => vscode.window.showTextDocument(project.uriOf(entry.path)),
  })
}

const rowOf = ({ id, path, text, kind, source, created, changed }: Memory) => ({
  id,
  path,
  text,
  label: `$(${changed.length > 0 ? "history" : "note"}) ${inert(text, 200)}`,
  detail: inert(
    dotted(kind, source, created?.slice(0, 10), changed.length > 0 && `changed since: ${changed.join(", ")}`),
  ),
})

async function pickEntry({ project }: ProjectCall, title: string) {
  const { workspace } = project.engine
  const damaged = (await damagedMemory(workspace)).map(({ id, path, message }) => ({
    id,
    path,
    text: message,
    label: `$(warning) ${inert(id)}`,
    detail: inert(message.slice(path.length)),
  }))
  const newest = [...damaged, ...(await listMemory(workspace, { limit: SHOWN })).entries.map(rowOf)]
  if (newest.length > 0) {
    const find = async (query: string) => (query ? (await searchMemory(workspace, query, SHOWN)).map(rowOf) : newest)
    return pickLive({ title, placeholder: "Type to search. The newest entries come first", find })
  }
  notify.info("This project has no memory yet.", {
    "Add an Entry": () => run("parallax.memory.add", { project: project.key }),
  })
  return undefined
}

async function search(call: ProjectCall) {
  const picked = await pickEntry(call, "Project Memory")
  if (picked) await vscode.commands.executeCommand("vscode.open", call.project.uriOf(picked.path))
}

async function remove(call: ProjectCall) {
  const picked = await pickEntry(call, "Forget Memory Entry")
  if (!picked) return
  if (await agrees("Delete this entry's file?", inert(picked.text), "Forget"))
    await forget(call.project.engine.workspace, picked.id, "person")
}

export const MEMORY_COMMANDS = {
  "parallax.memory.add": { inProject: add },
  "parallax.memory.search": { inProject: search },
  "parallax.memory.forget": { inProject: remove },
}
