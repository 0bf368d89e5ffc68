// How long a person's answer to a question holds: for the work that it was about, and not for the same bytes later.
import { posix } from "node:path"
import { catObjects, splitLines } from "../../base/git"
import { PERSON } from "../../protocol/change"
import { type Finding, LINES_LEFT_OUT, type Question } from "../../protocol/findings"
import type { Asked, WorkspaceState } from "../../protocol/workspace"
import { textOf } from "../evidence/content"
import type { Workspace } from "../journal/workspace"
import { findRepository } from "../snapshots/repository"

// @cutoff: The commits searched for one that took back an approved test change
const COMMITS_SEARCHED = 200

const holds = (text: string, lines: string) =>
  lines.split("\n").every((line) => line === LINES_LEFT_OUT || text.includes(line.trim()))

/** Whether the text is as it was before the change that the question is about. */
export const isAsBefore = ({ before, after }: Question, text: string) =>
  holds(text, before) && (after === "" || !holds(text, after))

/** Whether the text is as the question shows it. */
export const isAsAfter = (question: Question, text: string) =>
  holds(text, question.after) && !isAsBefore(question, text)

/** The questions among `findings` for whose files in `tree` this is true. */
export async function questionsWhere(
  { store }: Workspace,
  findings: Finding[],
  tree: string,
  isOpen: (question: Question, text: string) => boolean,
) {
  const open: Finding[] = []
  for (const finding of findings) {
    if (!finding.question) continue
    const entries = await store.entries(tree, finding.files)
    const texts = await Promise.all(finding.files.map((path) => textOf(store, entries.get(path))))
    if (isOpen(finding.question, texts.join("\n"))) open.push(finding)
  }
  return open
}

/** Whether an agent's later change began from the old test, so that what differs now is that change's own doing. */
async function wasMadeAgain({ store }: Workspace, state: WorkspaceState, { question, file }: Asked, at: string) {
  for (const { change: id, files } of state.baselines) {
    const change = state.changes.find((one) => one.id === id)
    const original = files.find(({ path }) => path === file)
    if (!original || !change || change.session === PERSON || change.openedAt <= at) continue
    if (isAsBefore(question, await textOf(store, original.base))) return true
  }
  return false
}

/** Whether the change was committed, and a later commit took it back. An amend or a rebase does neither. */
async function wasTakenBack({ root }: Workspace, { question, file, commit }: Asked, head: string | undefined) {
  const repository = commit && head && commit !== head && (await findRepository(root))
  if (!repository) return false
  const path = posix.join(...repository.descent, file)
  const args = ["rev-list", "--first-parent", `--max-count=${COMMITS_SEARCHED}`, "--ignore-missing", head, `^${commit}`]
  const since = splitLines(await repository.git([...args, "--", `:(top,literal)${path}`]))
  const versions = [commit, ...since.reverse()].map((id) => `${id}:${path}`)
  const texts = await catObjects(repository.git, versions)
  const asBefore = versions.map((version) => isAsBefore(question, texts.get(version)?.toString() ?? ""))
  return asBefore.includes(false) && asBefore.lastIndexOf(true) > asBefore.indexOf(false)
}

/** The ids of the questions about these files whose answers no longer hold. */
export async function lapsedAnswers(workspace: Workspace, state: WorkspaceState, paths: string[]) {
  const lapsed: string[] = []
  for (const { finding, asked, at } of state.rulings) {
    if (!asked || !paths.includes(asked.file)) continue
    const hasLapsed =
      (await wasMadeAgain(workspace, state, asked, at)) ||
      (await wasTakenBack(workspace, asked, state.seen?.head?.commit))
    if (hasLapsed) lapsed.push(finding)
  }
  return lapsed
}
