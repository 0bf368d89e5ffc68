import { isDeepStrictEqual } from "node:util"
import * as vscode from "vscode"
import * as z from "zod"
import { ParallaxError } from "../../base/errors"
import { priceWords } from "../../protocol/debate-words"
import type { MemberSets, MemberSetsFile } from "../../protocol/member-sets"
import { ConnectedModel } from "../../protocol/models"
import type { ProjectCall } from "../app"
import { notify } from "../notify"
import { askOpenCode } from "../terminal/requests"
import { dotted, inert } from "../text"
import { type Candidate, defaultSet, type MemberSet, withMembers, withoutSet, withSet } from "./sets-edits"

const SIZE = { least: 2, most: 5 }
const FIRST_SET = "default"
const TITLE = "Debate Member Sets"

/** A row that gives the edited sets, or nothing if the user leaves off. */
type Action = vscode.QuickPickItem & { edit(): MemberSets | undefined | Promise<MemberSets | undefined> }

async function act(actions: Action[], options: vscode.QuickPickOptions): Promise<MemberSets | undefined> {
  return (await vscode.window.showQuickPick(actions, { ignoreFocusOut: true, title: TITLE, ...options }))?.edit()
}

const openFile = async ({ project }: ProjectCall, path: string) =>
  void (await vscode.window.showTextDocument(project.uriOfFile(path)))

/** Undefined for a bad file, which the user is then told of. */
export async function usableSets(call: ProjectCall): Promise<MemberSetsFile | undefined> {
  const file = await call.project.engine.debates.sets()
  const { error, source } = file
  if (error === null) return file
  notify.error(
    `${error} Debates are off until that file is mended.`,
    source ? { "Open File": () => openFile(call, source.path) } : {},
  )
  return undefined
}

export async function editSets(call: ProjectCall): Promise<void> {
  const file = await usableSets(call)
  const edited = file && (await (file.source ? editAny(call, file, file.source.path) : newSet(call, file)))
  if (edited) await save(call, file, edited)
}

/** Has the user pick a first member set, unless there is one. Gives the connected models, or nothing if they leave off. */
export async function chooseMembers(call: ProjectCall): Promise<ConnectedModel[] | undefined> {
  const file = await usableSets(call)
  if (!file) return undefined
  if (file.sets.length === 0) {
    const edited = await pickMembers(call, file, FIRST_SET)
    if (!edited || !(await save(call, file, edited))) return undefined
  }
  return connectedModels(call)
}

async function connectedModels(call: ProjectCall) {
  const listed = await askOpenCode(call, { type: "list-models" })
  return listed && z.array(ConnectedModel).parse(listed.reply)
}

async function save(call: ProjectCall, file: MemberSetsFile, edited: MemberSets): Promise<boolean> {
  const scope = file.source?.scope ?? (await askScope())
  if (!scope) return false
  const { debates } = call.project.engine
  if (!isDeepStrictEqual(await debates.sets(), file))
    throw new ParallaxError("The file of member sets has changed meanwhile, so nothing was saved. Try again.")
  const path = await debates.saveSets(edited, scope)
  notify.info(`Saved the member sets in ${vscode.workspace.asRelativePath(path)}.`, {
    "Open File": () => openFile(call, path),
  })
  return true
}

function editAny(call: ProjectCall, file: MemberSets, path: string) {
  const sets = file.sets.map((set) => ({
    label: `$(organization) ${inert(set.name)}`,
    description: set === defaultSet(file) ? "default" : undefined,
    detail: inert(set.participants.join(", ")),
    edit: () => editSet(call, file, set),
  }))
  const others = [
    { label: "$(add) New Set…", edit: () => newSet(call, file) },
    { label: "$(go-to-file) Open the File", description: inert(path), edit: () => openFile(call, path) },
  ]
  return act([...sets, ...others], { placeHolder: "Select a set to edit" })
}

function editSet(call: ProjectCall, file: MemberSets, set: MemberSet) {
  const { name } = set
  const asks = set.continuation === "ask"
  const actions: (Action | false)[] = [
    {
      label: "Change Members…",
      description: inert(set.participants.join(", ")),
      edit: () => pickMembers(call, file, name),
    },
    set !== defaultSet(file) && { label: "Make It the Default", edit: () => withSet(file, name, { isDefault: true }) },
    {
      label: asks ? "Let Parallax Decide on More Rounds" : "Ask Me About More Rounds",
      description: `continuation: ${asks ? "discretion" : "ask"}`,
      edit: () => withSet(file, name, { continuation: asks ? "discretion" : "ask" }),
    },
    file.sets.length > 1 && {
      label: "Delete the Set",
      description: "Its participants stay declared",
      edit: () => withoutSet(file, name),
    },
  ]
  return act(
    actions.filter((action) => action !== false),
    { placeHolder: inert(`Edit the set ${name}`) },
  )
}

async function newSet(call: ProjectCall, file: MemberSets) {
  const name = await vscode.window.showInputBox({
    ignoreFocusOut: true,
    title: TITLE,
    prompt: "Name the new set",
    value: file.sets.length ? "" : FIRST_SET,
    validateInput: (text) =>
      !/^\S+$/.test(text)
        ? "A name is one word, as in /debate --set:cheap."
        : file.sets.some((set) => set.name === text)
          ? "There is a set of that name."
          : null,
  })
  return name === undefined ? undefined : pickMembers(call, file, name)
}

async function pickMembers(call: ProjectCall, file: MemberSets, name: string): Promise<MemberSets | undefined> {
  const models = await connectedModels(call)
  if (!models) return undefined
  const seated = file.sets.find((set) => set.name === name)?.participants ?? []
  const row = (label: string, model: string, member: Candidate, variant?: string) => {
    const { vendor, price } = models.find(({ id }) => id === model) ?? {}
    const cost = price === undefined ? "not connected" : priceWords({ price })
    const picked = "participant" in member && seated.includes(member.participant)
    return { label: inert(label), description: inert(dotted(model, variant, vendor, cost)), member, picked }
  }
  let rows = [
    ...file.participants.map(({ id, model, variant }) => row(id, model, { participant: id }, variant)),
    ...models
      .filter(({ id }) => !file.participants.some(({ model, variant }) => model === id && !variant))
      .map(({ id, name: label }) => row(label, id, { model: id })),
  ].sort((a, b) => Number(b.picked) - Number(a.picked))

  let placeHolder = "Select two to five members. Their providers will receive your code"
  for (;;) {
    const options = { title: inert(`Members of ${name}`), placeHolder, matchOnDescription: true, ignoreFocusOut: true }
    const chosen = await vscode.window.showQuickPick(rows, { ...options, canPickMany: true })
    if (!chosen) return undefined
    if (chosen.length >= SIZE.least && chosen.length <= SIZE.most)
      return withMembers(
        file,
        name,
        chosen.map(({ member }) => member),
      )
    placeHolder = `A set has two to five members, and you selected ${chosen.length}`
    rows = rows.map((each) => ({ ...each, picked: chosen.includes(each) }))
  }
}

async function askScope() {
  const scopes = [
    { scope: "user", label: "For All My Projects", description: "opencode-debate's config.yaml" },
    { scope: "project", label: "For This Project", description: ".parallax/debate.yaml" },
  ] as const
  return (
    await vscode.window.showQuickPick(scopes, {
      title: TITLE,
      placeHolder: "Where should it be saved?",
      ignoreFocusOut: true,
    })
  )?.scope
}
