import type { FileEdit } from "../../protocol/content"
import { fileKind, isLockfile } from "../../toolchains/file-kinds"

/**
 * Sorts the files that changed while a check ran into its outputs, and content that it has not been run on.
 * Data that was there before might be somebody's edit, so it is an output only if the next run writes it again.
 */
export function sortWrites(written: FileEdit[], known: { byOthers: Set<string>; lastTime: Set<string> }) {
  function isOutput({ path, before }: FileEdit) {
    const kind = fileKind(path)
    if (kind === "output") return true
    const isCreated = before === null && !known.byOthers.has(path)
    // A coverage report has scripts of its own.
    if (kind !== "data" && kind !== "docs") return isCreated && path.startsWith("coverage/")
    return isCreated || known.lastTime.has(path)
  }
  const outputs = written.filter(isOutput).map(({ path }) => path)
  return {
    outputs,
    content: written.filter((edit) => !isOutput(edit)).map(({ path }) => path),
    /** A lockfile that the check created is content from then on: editing it changes what is tested. */
    leftOut: outputs.filter((path) => !isLockfile(path)),
  }
}
