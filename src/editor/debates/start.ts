import { range, without } from "es-toolkit"
import * as vscode from "vscode"
import { ParallaxError } from "../../base/errors"
import { MAX_ROUNDS } from "../../engine/debates"
import { type DebateKind, KIND_WORDS, StartedDebate } from "../../protocol/debate-view"
import type { EditorRequest } from "../../protocol/link"
import { editsOf } from "../../protocol/review"
import type { ProjectCall } from "../app"
import { askOpenCode } from "../terminal/requests"
import { count, inert } from "../text"
import { chosenDebate } from "./choose"
import { defaultSet } from "./sets-edits"
import { usableSets } from "./sets-picker"

type StartRequest = Extract<EditorRequest, { type: "start-debate" }>
type Subject = Omit<StartRequest, "type" | "kind" | "set">

const USUAL_ROUNDS = 3

const FORMATS: Record<
  DebateKind,
  { icon: string; detail: string; subject(call: ProjectCall): Promise<Subject | undefined> }
> = {
  panel: {
    icon: "comment-discussion",
    detail: "Several models argue a question, and a synthesis keeps their dissent",
    subject: askQuestion,
  },
  hyperplan: {
    icon: "flame",
    detail: "Up to five critics attack a plan, and then each other",
    subject: (call) => askPlan(call, "hyperplan"),
  },
  plan: {
    icon: "checklist",
    detail: "Another vendor's model reviews a plan, which is frozen if it passes",
    subject: (call) => askPlan(call, "plan"),
  },
  diff: {
    icon: "diff-multiple",
    detail: "Another vendor's model reviews the changes, and comments on their lines",
    subject: pendingReview,
  },
}

export async function startAny(call: ProjectCall): Promise<void> {
  const items = Object.entries(FORMATS).map(([format, { icon, detail }]) => ({
    format: format as DebateKind,
    label: `$(${icon}) ${KIND_WORDS[format as DebateKind]}`,
    detail,
  }))
  const picked = await vscode.window.showQuickPick(items, {
    ignoreFocusOut: true,
    title: "Start a Debate",
    placeHolder: "Select a format",
  })
  if (picked) await start(call, picked.format)
}

export async function start(call: ProjectCall, kind: DebateKind): Promise<void> {
  const file = await usableSets(call)
  const subject = file && (await FORMATS[kind].subject(call))
  if (!file || !subject) return

  const usual = defaultSet(file)
  const sets = file.sets
    .toSorted((a, b) => Number(b === usual) - Number(a === usual))
    .map(({ name, participants }) => ({ name, label: inert(name), description: inert(participants.join(", ")) }))
  const options = { title: KIND_WORDS[kind], placeHolder: "Select a member set", ignoreFocusOut: true }
  const set = sets.length > 1 ? await vscode.window.showQuickPick(sets, options) : null
  if (set === undefined) return

  if (await begin(call, { type: "start-debate", kind, ...subject, set: set?.name }))
    await call.app.context.workspaceState.update(draftKey(call, kind), undefined)
}

/** Has all five critics attack a plan that Hyperplan skipped. */
export async function force(call: ProjectCall): Promise<void> {
  const view = await chosenDebate(call, ({ status }) => status === "skipped", "Hyperplan has skipped no plan.")
  if (view)
    await begin(call, {
      type: "start-debate",
      kind: "hyperplan",
      topic: view.topic,
      set: view.set ?? undefined,
      force: true,
    })
}

async function begin(call: ProjectCall, request: StartRequest): Promise<boolean> {
  const { panels } = call.app.debates
  panels.starting++
  const started = await askOpenCode(call, request).finally(() => panels.starting--)
  if (started) panels.show(call.project, StartedDebate.parse(started.reply).id)
  return started !== undefined
}

const draftKey = ({ project }: ProjectCall, kind: DebateKind) => `debateDraft.v1 ${project.key} ${kind}`

/** What was typed is kept until its debate has begun, also over the restart that installing OpenCode may take. */
async function askText(call: ProjectCall, kind: DebateKind, prompt: string): Promise<string | undefined> {
  const { workspaceState } = call.app.context
  const value = workspaceState.get<string>(draftKey(call, kind))
  const validateInput = (text: string) => (text.trim() ? null : "Type something, or press Escape.")
  const text = await vscode.window.showInputBox({
    title: KIND_WORDS[kind],
    prompt,
    value,
    validateInput,
    ignoreFocusOut: true,
  })
  if (text !== undefined) await workspaceState.update(draftKey(call, kind), text)
  return text
}

/** The same content as Review Changes shows. With nothing pending, the engine chooses. */
async function pendingReview({ project }: ProjectCall): Promise<Subject> {
  await project.refresh()
  const edits = (project.view.review?.files ?? []).flatMap(editsOf)
  return { topic: "", edits: edits.length > 0 ? edits : undefined }
}

async function askQuestion(call: ProjectCall): Promise<Subject | undefined> {
  const topic = await askText(call, "panel", "What should the panel debate?")
  if (topic === undefined) return undefined
  const others = without(range(1, MAX_ROUNDS + 1), USUAL_ROUNDS)
  const items = [USUAL_ROUNDS, ...others].map((rounds) => ({ rounds, label: count(rounds, "round") }))
  const options = { title: KIND_WORDS.panel, placeHolder: "How many rounds at most?", ignoreFocusOut: true }
  const picked = await vscode.window.showQuickPick(items, options)
  return picked && { topic, rounds: picked.rounds }
}

async function askPlan(call: ProjectCall, kind: DebateKind): Promise<Subject | undefined> {
  const editor = vscode.window.activeTextEditor
  const name = editor && inert(vscode.workspace.asRelativePath(editor.document.uri))
  const selected = editor?.document.getText(editor.selection)
  const sources = [
    ...(selected?.trim() ? [{ label: "The selection", description: name, read: () => selected }] : []),
    ...(editor ? [{ label: "This file", description: name, read: () => editor.document.getText() }] : []),
    { label: "Type it…", read: () => askText(call, kind, "What is the plan?") },
    { label: "Choose a file…", read: readChosenFile },
  ]
  const source = await vscode.window.showQuickPick(sources, {
    ignoreFocusOut: true,
    title: KIND_WORDS[kind],
    placeHolder: "Where is the plan?",
  })
  const topic = await source?.read()
  if (topic?.trim() === "") throw new ParallaxError("That file is empty. Write the plan first.")
  return topic === undefined ? undefined : { topic }
}

async function readChosenFile(): Promise<string | undefined> {
  const [uri] = (await vscode.window.showOpenDialog({ title: "Choose the Plan", openLabel: "Use as the Plan" })) ?? []
  return uri && (await vscode.workspace.openTextDocument(uri)).getText()
}
