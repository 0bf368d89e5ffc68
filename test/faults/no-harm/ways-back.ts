// How a line that is no longer on disk comes back, by what the product itself lists.
import { selectionOf } from "../../../src/protocol/review"

/** For each line, one command that a person is shown, or nothing. */
export async function waysBack(world, lines) {
  const { review: reviewer } = world.engine
  const { review } = await reviewer.look()
  const holds = async (entry, line) => entry && (await world.engine.readBlob(entry.blob)).includes(line)
  const onDisk = world.files()
  const plans = new Map()
  const hasPlace = (path) =>
    [...onDisk.keys()].every((other) => !path.startsWith(`${other}/`) && !other.startsWith(`${path}/`))

  async function byUndo(line) {
    for (const file of review.files.filter(({ path, from }) => hasPlace(from ?? path))) {
      for (const hunk of file.hunks.filter(({ author }) => author !== "both")) {
        const bringsIt = hunk.scope === "file" ? await holds(file.before, line) : hunk.removed.includes(line)
        if (bringsIt) return () => reviewer.undo([selectionOf(file, [hunk])])
      }
    }
  }
  async function byRedo(line) {
    for (const { id, files } of review.reversals) {
      for (const { path, before, after } of files) {
        const left = after ? (await world.engine.readBlob(after.blob)).toString() : undefined
        if (hasPlace(path) && onDisk.get(path) === left && (await holds(before, line))) return () => reviewer.redo(id)
      }
    }
  }
  async function byRestore(line) {
    for (const { id } of review.checkpoints) {
      if (!plans.has(id)) plans.set(id, await reviewer.planRestore(id))
      for (const { after } of plans.get(id).files)
        if (await holds(after, line)) return () => reviewer.restore(plans.get(id))
    }
  }

  const ways = new Map()
  for (const line of lines) ways.set(line, (await byUndo(line)) ?? (await byRedo(line)) ?? (await byRestore(line)))
  return ways
}
