import { uniqBy } from "es-toolkit"
import { messageOf, ParallaxError } from "../../../../base/errors"
import { firstErrorIn, type Grammar, lineOf, readSyntax, type SyntaxNode } from "../../../../base/syntax/tree"
import { emptyOutline, isPython, type Outline } from "../outline"
import { definitionsIn } from "./javascript-definitions"
import { linksIn } from "./javascript-links"
import { outlinePython } from "./python"

/** The grammar lacks `<in out T>`, `export type *` and some other types. An error there costs no definition. */
const isTypeSyntax = (node: SyntaxNode) =>
  /^type_(parameters|arguments|annotation)$/.test(node.type) || (node.isError && node.text === "type")

/** `<T>x` is a cast in a `.ts` file and an element in any other. The TSX grammar also reads most of Flow. */
function grammarOf(path: string, source: string): Grammar {
  if (isPython(path)) return "python"
  if (/\.[cm]?ts$/.test(path)) return "typescript"
  return path.endsWith(".tsx") || /(\/\/|\*)\s*@flow\b/.test(source) ? "tsx" : "javascript"
}

export async function outlineOf(path: string, source: string): Promise<Outline> {
  try {
    return await readSyntax(grammarOf(path, source), source, (root) => {
      const outline = isPython(path) ? outlinePython(root, source) : outlineScript(root, source)
      const error = firstErrorIn(root, isTypeSyntax)
      return {
        ...outline,
        // Overloads, and a getter with its setter, are one definition.
        definitions: uniqBy(outline.definitions, ({ name, type }) => `${type} ${name}`),
        lines: source.trimEnd().split("\n").length,
        problem: error && `has syntax that is not understood at line ${lineOf(error)}`,
      }
    })
  } catch (error) {
    // An outline is stored, so it must not blame the file for a parser that is missing.
    if (error instanceof ParallaxError) throw error
    return emptyOutline(`cannot be parsed: ${messageOf(error)}`)
  }
}

const outlineScript = (root: SyntaxNode, source: string) => ({
  definitions: definitionsIn(root, source),
  ...linksIn(root, source),
})
