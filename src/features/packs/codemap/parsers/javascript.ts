import { parse, type ParserPlugin } from "@babel/parser"
import { isTypeScript, type Outline } from "../outline"
import { definitionsIn } from "./javascript-definitions"
import { linksIn } from "./javascript-links"

const PROPOSALS: ParserPlugin[] = ["decoratorAutoAccessors", "deprecatedImportAssert", "exportDefaultFrom"]

/** In the order to try them. `<T>x` is a cast in a `.ts` file and an element in any other. */
function dialectsOf(path: string): ParserPlugin[][] {
  const typed: ParserPlugin = ["typescript", { dts: /\.d\.[cm]?ts$/.test(path) }]
  const base: ParserPlugin[] = !isTypeScript(path) ? ["jsx"] : path.endsWith("x") ? [typed, "jsx"] : [typed]
  return [
    [...base, "decorators-legacy"],
    [...base, "decorators"],
    ...(isTypeScript(path) ? [] : [["jsx", ["flow", { all: true }], "decorators-legacy"] as ParserPlugin[]]),
  ]
}

function programOf(path: string, source: string) {
  const errors = []
  for (const dialect of dialectsOf(path)) {
    try {
      // What the parser can recover from, such as strict mode's rules, takes nothing from an outline.
      return parse(source, {
        sourceType: "module",
        errorRecovery: true,
        createImportExpressions: true,
        plugins: [...dialect, ...PROPOSALS],
      }).program
    } catch (error) {
      errors.push(error)
    }
  }
  throw errors[0]
}

export function outlineScript(path: string, source: string): Outline {
  const program = programOf(path, source)
  return {
    lines: source.trimEnd().split("\n").length,
    definitions: definitionsIn(program.body, source),
    ...linksIn(program, source),
    problem: null,
  }
}
