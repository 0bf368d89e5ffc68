import { setImmediate as breathe } from "node:timers/promises"
import type { SyntaxNode, Tree } from "@lezer/common"
import { parser } from "@lezer/python"
import type { CodeType } from "../../../../protocol/codemap"
import { emptyOutline, type Import, importOf, type Outline, WHOLE } from "../outline"
import { excerpt, firstParagraph } from "./excerpts"

const STEPS_AT_ONCE = 5000
/** Statements whose bodies belong to the scope around them. */
const OPEN = new Set(["IfStatement", "TryStatement", "WithStatement", "Body", "StatementGroup", "DecoratedStatement"])

export async function outlinePython(source: string): Promise<Outline> {
  const tree = await parse(source)
  const lineAt = lineFinder(source)
  const textOf = (node: SyntaxNode | null | undefined) => (node ? source.slice(node.from, node.to) : "")
  const endLineOf = (node: SyntaxNode) => lineAt(node.from + textOf(node).trimEnd().length)
  const outline = { ...emptyOutline(), lines: lineAt(source.trimEnd().length) }

  function define(node: SyntaxNode, name: string, type: CodeType) {
    const body = node.getChild("Body")
    const first = childrenOf(body).find((child) => child.name !== ":" && child.name !== "Comment")
    const doc = first?.name === "ExpressionStatement" ? textOf(first.getChild("String")) : ""
    outline.definitions.push({
      name,
      type,
      line: lineAt(node.from),
      endLine: endLineOf(node),
      signature: excerpt(body ? source.slice(node.from, body.from) : (textOf(node).split("\n", 1)[0] ?? "")),
      doc: firstParagraph(doc.replace(/^\w*("""|'''|"|')([^]*)\1$/, "$2")),
      bases: childrenOf(node.getChild("ArgList"))
        .filter(({ prevSibling, nextSibling }) => ![prevSibling?.name, nextSibling?.name].includes("AssignOp"))
        .flatMap((base) => /^[\p{ID_Continue}.]+(?=\[|$)/u.exec(textOf(base))?.[0] ?? []),
    })
  }

  function visit(scope: SyntaxNode | null, prefix: string) {
    for (const node of childrenOf(scope)) {
      const name = prefix + textOf(node.getChild("VariableName"))
      if (OPEN.has(node.name)) visit(node, prefix)
      else if (name === prefix) continue
      else if (node.name === "FunctionDefinition") define(node, name, prefix ? "method" : "function")
      else if (node.name === "TypeDefinition") define(node, name, "type")
      else if (node.name === "ClassDefinition") {
        define(node, name, "class")
        visit(node.getChild("Body"), `${name}.`)
      } else if (node.name === "AssignStatement" && !prefix) {
        const children = childrenOf(node)
        const end = children.findLastIndex((child) => child.name === "AssignOp")
        for (const target of children.slice(0, Math.max(end, 1)))
          if (target.name === "VariableName") define(node, textOf(target), "const")
      }
    }
  }

  visit(tree.topNode, "")
  tree.iterate({
    enter({ name, node, type, from }) {
      // The grammar lacks a few statements, such as a bare `yield`. Inside a function they cost no definition.
      if (type.isError && !isInFunction(node))
        outline.problem ??= `has syntax that is not understood at line ${lineAt(from)}`
      if (name !== "ImportStatement") return
      const tokens = childrenOf(node).filter((child) => !["Comment", "(", ")"].includes(child.name))
      outline.imports.push(...importsOf(tokens.map(textOf)))
    },
  })
  return outline
}

async function parse(source: string): Promise<Tree> {
  const parsing = parser.startParse(source)
  for (let step = 1; ; step++) {
    const tree = parsing.advance()
    if (tree) return tree
    if (step % STEPS_AT_ONCE === 0) await breathe()
  }
}

const isInFunction = ({ name, parent }: SyntaxNode): boolean =>
  parent !== null && ((name === "Body" && parent.name === "FunctionDefinition") || isInFunction(parent))

function childrenOf(node: SyntaxNode | null) {
  const children = []
  for (let child = node?.firstChild; child; child = child.nextSibling) children.push(child)
  return children
}

function importsOf(tokens: string[]): Import[] {
  const keyword = tokens.indexOf("import")
  const spaced = tokens.slice(keyword + 1).map((token) => (token === "as" ? " " : token))
  const pairs = spaced
    .join("")
    .split(",")
    .filter(Boolean)
    .map((item) => item.split(" "))
    .map(([there = "", here = there]): [string, string] => [here, there])
  if (keyword === 0) return pairs.map(([here, module]) => importOf(module, { binds: [[here, WHOLE]] }))
  const from = tokens.slice(1, keyword).join("")
  return [importOf(from, tokens.includes("*") ? { passesOnAll: true } : { binds: pairs })]
}

function lineFinder(source: string) {
  const breaks = [...source.matchAll(/\n/g)].map(({ index }) => index)
  return (offset: number) => {
    let [low, high] = [0, breaks.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if ((breaks[middle] ?? Infinity) < offset) low = middle + 1
      else high = middle
    }
    return low + 1
  }
}
