import { basename } from "node:path"
import { childrenOf, readSyntax } from "../../../base/syntax/tree"
import type { Grading, ReadSource } from "../../grading"
import type { ProjectFiles } from "../../toolchain"
import { commandsFor, prepare } from "./commands"
import { moduleOf, partsOfKey, RUNTIME_FOLDER, RUNTIME_NAME } from "./runtime"
import { statementsOf } from "./statements"

const GENERATED = /^\uFEFF?\/\/ Code generated .* DO NOT EDIT\.$/m

async function read(path: string, text: string, project: ProjectFiles): Promise<ReadSource> {
  if (GENERATED.test(text.slice(0, text.search(/^package /m) + 1))) return { statements: [], additions: () => [] }
  const runtime = `${(await moduleOf(path, project)).name}/${RUNTIME_FOLDER}`
  return readSyntax("go", text, (root) => {
    const clause = childrenOf(root).find(({ type }) => type === "package_clause")
    if (!clause) throw new Error("it names no package")
    const additions = [
      { at: clause.endIndex, text: `; import ${RUNTIME_NAME} "${runtime}"` },
      // Keeps the import in use in a file that has lost all its probes.
      { at: text.length, text: `\nvar _ = ${RUNTIME_NAME}.On\n` },
    ]
    return { statements: statementsOf(root, text), additions: () => additions }
  })
}

export const grading: Grading = {
  files: /\.go$/,
  read,
  prepare,
  commandsFor,
  nameOf(key) {
    const { test, folder } = partsOfKey(key)
    return test || `the tests in ${basename(folder)}`
  },
}
