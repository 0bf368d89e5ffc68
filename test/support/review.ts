import { selectionOf } from "../../src/protocol/review"
import { startWork } from "./engine"

export const numbered = (count, changes = {}) =>
  Array.from({ length: count }, (_, at) => (at + 1 in changes ? changes[at + 1] : `line ${at + 1}\n`)).join("")

/** A project whose agent may edit, and the user's side of its review. `index` picks one hunk of a file. */
export async function startReview(files, options = {}) {
  const work = await startWork(files, options)
  await work.agent.preflight()
  const { review } = work.engine
  const list = async () => (await review.look()).review.files
  const file = async (path) => (await list()).find((one) => one.path === path)
  async function select(path, index) {
    if (!path) return (await list()).map((one) => selectionOf(one))
    const found = await file(path)
    return [selectionOf(found, index === undefined ? found.hunks : [found.hunks[index]])]
  }
  return {
    ...work,
    review,
    list,
    file,
    select,
    authors: async (path) => (await file(path))?.hunks.map(({ author }) => author),
    keep: async (path = undefined, index = undefined) => review.keep(await select(path, index)),
    undo: async (path = undefined, index = undefined) =>
      review.undo(await select(path, index), { bulk: index === undefined }),
    /** The user saves in the editor. */
    async save(changes) {
      work.project.write(changes)
      for (const path of Object.keys(changes)) await work.engine.userSaved(work.project.path(path))
    },
  }
}
