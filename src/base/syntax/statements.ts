// Code in any language as nested statements, without what a formatter or a type annotation changes.
import { compact } from "es-toolkit"
import { endLineOf, type Grammar, lineOf, readSyntax, type SyntaxNode } from "./tree"

export interface Statement {
  /** Its own tokens, with `{}` for each block and `[]` for each list, and every string in double quotes. */
  code: string
  /** What those brackets stand for, in order. */
  parts: Part[]
  /** Its decorators, annotations and attributes. */
  marks: Statement[]
  /** As it is written. */
  text: string
  line: number
  endLine: number
}

/** The statements of a block, or the items of a list. */
export interface Part {
  isList: boolean
  statements: Statement[]
}

const BLOCK =
  /^(statement_block|block|class_body|constructor_body|(field_)?declaration_list|compound_statement|body_statement|do_block|then|preproc_(if|ifdef|else))$/
/** Some grammars put one of these between a block and its statements. */
const BLOCK_CONTENT = /^(statement_list|block_body|body_statement)$/
const LIST =
  /^(array|list|tuple|set|object|dictionary|hash|literal_value|import_spec_list|initializer_list|(array|array_creation|initializer|collection)_expression|array_initializer)$/
const MARK = /^(decorator|attribute_item|attribute_list|(marker_)?annotation)$/
const TEXT = /^(?!concatenated|string_array).*string|^(heredoc(_body)?|nowdoc|regex)$/
const UNSEEN = /comment|^(line_continuation|type_annotation|;)$/
/** A comment that tells a runner or a compiler what to do. */
const DIRECTIVE = /@\w+-environment .*|\bgo:build .*/
/** Of these only the first child counts. */
const WRAPPER = /^(parenthesized|as|satisfies|non_null)_expression$/
/** Their body means the same with and without braces. */
const OPTIONAL_BRACES = /^(arrow_function|lambda_expression|(if|for|for_in|while)_statement)$/
const WORD = /[\p{L}\p{N}_$]/u

const namedIn = (node: SyntaxNode) => compact(node.namedChildren)

function asString(text: string) {
  const [, prefix = "", , content = text] = /^([a-z@$]{0,3})("""|'''|["'`])([^]*)\2$/i.exec(text) ?? []
  return prefix.toLowerCase().replace("u", "") + JSON.stringify(content.replace(/\\(["'`])/g, "$1"))
}

class Reader {
  constructor(private readonly source: string) {}

  block(nodes: SyntaxNode[]): Statement[] {
    const groups: SyntaxNode[][] = []
    let isOpen = false
    for (const node of nodes.flatMap((one) => (BLOCK_CONTENT.test(one.type) ? namedIn(one) : one))) {
      const isTag = node.type === "comment" && /@test\b/.test(node.text)
      if (UNSEEN.test(node.type) && !isTag && !DIRECTIVE.test(node.text)) continue
      const last = groups.at(-1)
      // To the grammar, a macro with a body is a call that lacks its semicolon, and then a block.
      const isBodyOfMacro = BLOCK.test(node.type) && last?.at(-1)?.lastChild?.isMissing
      if (last && (isOpen || isBodyOfMacro)) last.push(node)
      else groups.push([node])
      isOpen = isTag || MARK.test(node.type)
    }
    return groups.map((group) => this.statement(group))
  }

  /** The arguments of a macro are bare tokens. */
  private itemsOfMacro(node: SyntaxNode) {
    const groups: SyntaxNode[][] = [[]]
    for (const child of compact(node.children).slice(1, -1)) {
      if (/^[,;]$/.test(child.type)) groups.push([])
      else if (!UNSEEN.test(child.type)) groups.at(-1)?.push(child)
    }
    return groups.filter((group) => group.length > 0).map((group) => this.statement(group))
  }

  private statement(nodes: SyntaxNode[], isMark = false): Statement {
    const [first, last] = [nodes[0], nodes.at(-1)]
    if (!first || !last) throw new Error("A statement has no node")
    const text = this.source.slice(first.startIndex, last.endIndex)
    const statement = { code: "", parts: [], marks: [], text, line: lineOf(first), endLine: endLineOf(last) }
    for (const node of nodes) {
      if (isMark) this.addChildren(statement, node)
      else this.add(statement, node)
    }
    return statement
  }

  private add(statement: Statement, node: SyntaxNode) {
    const { type } = node
    if (type === "comment" && node.text.includes("@test"))
      statement.marks.push({ ...statement, code: "@test", parts: [], marks: [] })
    else if (type === "comment" && statement.code === "") addToken(statement, DIRECTIVE.exec(node.text)?.[0] ?? "")
    else if (UNSEEN.test(type)) return
    else if (MARK.test(type)) statement.marks.push(this.statement([node], true))
    else if (!node.isNamed) addToken(statement, node.text)
    else if (TEXT.test(type)) addToken(statement, asString(node.text))
    else if (BLOCK.test(type)) addPart(statement, false, this.block(namedIn(node)))
    else if (LIST.test(type)) addPart(statement, true, this.block(namedIn(node)))
    else if (type === "token_tree" && /^[[{]/.test(node.text)) addPart(statement, true, this.itemsOfMacro(node))
    else if (WRAPPER.test(type)) this.addChildren(statement, node, namedIn(node).find(isSeen))
    else if (node.childCount === 0) addToken(statement, /^\d/.test(node.text) ? plainNumber(node.text) : node.text)
    else this.addChildren(statement, node)
  }

  private addChildren(statement: Statement, node: SyntaxNode, only?: SyntaxNode) {
    const body = OPTIONAL_BRACES.test(node.type)
      ? (node.childForFieldName("body") ?? node.childForFieldName("consequence"))
      : null
    const children = only ? [only] : compact(node.children)
    for (const [index, child] of children.entries()) {
      if (isTypeHint(child) || isTypeHint(children[index + 1])) continue
      if (child.id === body?.id && !BLOCK.test(child.type)) addPart(statement, false, this.block([child]))
      else this.add(statement, child)
    }
  }
}

const isSeen = (node: SyntaxNode) => !UNSEEN.test(node.type)

/** What stands before one is its colon or arrow. */
const isTypeHint = (node: SyntaxNode | undefined) => node?.type === "type" && node.isNamed

const plainNumber = (text: string) => text.toLowerCase().replaceAll("_", "")

function addToken(statement: Statement, token: string) {
  if (/^[)\]}]$/.test(token)) statement.code = statement.code.replace(/,$/, "")
  // To some grammars, the `$` of a variable is a token of its own.
  const needsSpace = /[\p{L}\p{N}_]$/u.test(statement.code.slice(-2)) && WORD.test(token[0] ?? "")
  statement.code += needsSpace ? ` ${token}` : token
}

function addPart(statement: Statement, isList: boolean, statements: Statement[]) {
  statement.code += isList ? "[]" : "{}"
  statement.parts.push({ isList, statements })
}

export const readStatements = (grammar: Grammar, source: string) =>
  readSyntax(grammar, source, (root) => new Reader(source).block(namedIn(root)))
