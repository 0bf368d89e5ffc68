// Syntax trees from tree-sitter. To add a language, add its line to grammars.json, and the build ships its grammar.
import { readFile } from "node:fs/promises"
import { createRequire } from "node:module"
import { dirname, join } from "node:path"
import { setImmediate as nextTurn } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import type * as TreeSitter from "@vscode/tree-sitter-wasm"
import { compact, identity, memoize } from "es-toolkit"
import { messageOf, ParallaxError } from "../errors"
import GRAMMARS from "./grammars.json"

export type Grammar = keyof typeof GRAMMARS
export type SyntaxNode = TreeSitter.Node
export type MaybeNode = SyntaxNode | null | undefined

/**
 * Where the build has put tree-sitter's files, seen from this bundle. The name holds tree-sitter's version, so a
 * process that outlives an upgrade finds the files that it was built for, or none.
 */
declare const SYNTAX_FOLDER: string | undefined

/** Parsing holds the thread, so it pauses this often. */
const SLICE_MS = 20
/** Recovering from errors can take minutes on a text that is not in the language at all. */
const MOST_SLICES = 500

async function loadRuntime() {
  const file =
    typeof SYNTAX_FOLDER === "string"
      ? join(__dirname, SYNTAX_FOLDER, "tree-sitter.cjs")
      : fileURLToPath(import.meta.resolve("@vscode/tree-sitter-wasm"))
  const { Parser, Language } = createRequire(file)(file) as typeof TreeSitter
  // Left to read the file itself, tree-sitter would print its failure into the user's terminal.
  const options = { wasmBinary: await readFile(join(dirname(file), "tree-sitter.wasm")), locateFile: identity }
  await Parser.init(options)
  return { Parser, Language, folder: dirname(file) }
}

const runtime = memoize(loadRuntime)
const languageOf = memoize(async (grammar: Grammar) => {
  const { Language, folder } = await runtime()
  return Language.load(await readFile(join(folder, GRAMMARS[grammar])))
})

async function parserFor(grammar: Grammar) {
  try {
    const { Parser } = await runtime()
    const language = await languageOf(grammar)
    return new Parser().setLanguage(language)
  } catch (error) {
    throw new ParallaxError(
      `Parallax cannot load its ${grammar} parser. If it was upgraded while running, restart OpenCode and the editor. Otherwise install it again. (${messageOf(error)})`,
      "UNAVAILABLE",
    )
  }
}

/**
 * Parses `source` and returns what `read` makes of the tree. The tree is freed then, so no node may leave `read`.
 * What the grammar does not understand is in the tree as error nodes. A parser that cannot be loaded is a
 * `ParallaxError`, which says nothing about `source`.
 */
export async function readSyntax<T>(grammar: Grammar, source: string, read: (root: SyntaxNode) => T): Promise<T> {
  const parser = await parserFor(grammar)
  let tree: TreeSitter.Tree | undefined
  try {
    tree = await parseInSlices(parser, source)
    return read(tree.rootNode)
  } finally {
    tree?.delete()
    parser.delete()
  }
}

async function parseInSlices(parser: TreeSitter.Parser, source: string) {
  for (let slice = 0; slice < MOST_SLICES; slice++) {
    const end = performance.now() + SLICE_MS
    // A parser that was stopped goes on where it was.
    const tree = parser.parse(source, null, { progressCallback: () => performance.now() > end })
    if (tree) return tree
    await nextTurn()
  }
  throw new Error(`parsing takes over ${(MOST_SLICES * SLICE_MS) / 1000} seconds`)
}

/** The named children of `node`, without comments. */
export const childrenOf = (node: MaybeNode): SyntaxNode[] =>
  compact(node?.namedChildren ?? []).filter((child) => !child.isExtra)

export const fieldOf = (node: MaybeNode, field: string) => node?.childForFieldName(field) ?? null

export const descendantsOf = (node: SyntaxNode, types: string[]) => compact(node.descendantsOfType(types))

/** Counted from 1. */
export const lineOf = (node: SyntaxNode) => node.startPosition.row + 1
export const endLineOf = (node: SyntaxNode) => node.endPosition.row + 1

/** The first place that the grammar does not understand, leaving out the nodes that `isIgnored` picks. */
export function firstErrorIn(root: SyntaxNode, isIgnored: (node: SyntaxNode) => boolean = () => false) {
  const waiting = [root]
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (!node.hasError || isIgnored(node)) continue
    const faulty = compact(node.children).filter((child) => child.hasError)
    if (node.isError || faulty.length === 0) return node
    for (const child of faulty.reverse()) waiting.push(child)
  }
  return null
}
