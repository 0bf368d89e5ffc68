// How a line that is no longer on disk comes back, by what the product itself lists.
import { selectionOf } from "../../../src/protocol/review"

/** Gives a function that yields, for a line, each listed command that should bring it back. */
export async function waysBack(world) {
  const { review: reviewer } = world.engine
  const { review } = await reviewer.look()
  const holds = async (entry, line) => entry && (await world.engine.readBlob(entry.blob)).includes(line)
  const onDisk = world.files()
  const plans = new Map()
  /** `edits` may clear a file out of the way. */
  function hasPlace(path, edits = []) {
    const staying = [...onDisk.keys()].filter((other) => !edits.some((edit) => edit.path === other && !edit.after))
    return staying.every((other) => !path.startsWith(`${other}/`) && !other.startsWith(`${path}/`))
  }

  async function* byUndo(line) {
    for (const file of review.files.filter(({ path, from }) => hasPlace(from ?? path))) {
      for (const hunk of file.hunks.filter(({ author }) => author !== "both")) {
        const bringsIt = hunk.scope === "file" ? await holds(file.before, line) : hunk.removed.includes(line)
        if (bringsIt) yield () => reviewer.undo([selectionOf(file, [hunk])])
      }
    }
  }
  async function* byRedo(line) {
    for (const { id, files } of review.reversals) {
      for (const { path, before, after } of files.filter(({ path }) => hasPlace(path))) {
        const left = after ? (await world.engine.readBlob(after.blob)).toString() : undefined
        if (onDisk.get(path) === left && (await holds(before, line))) yield () => reviewer.redo(id)
      }
    }
  }
  async function* byRestore(line) {
    for (const { id } of review.checkpoints) {
      if (!plans.has(id)) plans.set(id, await reviewer.planRestore(id))
      const plan = plans.get(id)
      for (const { path, after } of plan.files)
        if (hasPlace(path, plan.files) && (await holds(after, line))) yield () => reviewer.restore(plan)
    }
  }
  return async function* (line) {
    for (const ways of [byUndo, byRedo, byRestore]) yield* ways(line)
  }
}
