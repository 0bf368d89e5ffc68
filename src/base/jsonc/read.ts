import { type Node, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser"
import { LIMITS } from "../limits"

const AS_TYPED = { allowTrailingComma: true, allowEmptyContent: true }

export interface Jsonc {
  /** Undefined for a text with no value in it. */
  tree: Node | undefined
  /** `why` quotes nothing of the text, which may hold API keys. */
  fault?: { offset: number; why: string }
}

/** Takes comments and trailing commas. */
export function readJsonc(text: string): Jsonc {
  const offset = tooDeepAt(text)
  if (offset !== undefined)
    return { tree: undefined, fault: { offset, why: `nested more than ${LIMITS.nesting} levels deep` } }
  const errors: ParseError[] = []
  const tree = parseTree(text, errors, AS_TYPED)
  return { tree, fault: errors[0] && { offset: errors[0].offset, why: inWords(errors[0]) } }
}

function tooDeepAt(text: string) {
  let depth = 0
  let found: number | undefined
  function enter(offset: number) {
    depth++
    if (depth <= LIMITS.nesting) return
    found = offset
    throw new RangeError()
  }
  function leave() {
    depth--
  }
  try {
    visit(text, { onObjectBegin: enter, onArrayBegin: enter, onObjectEnd: leave, onArrayEnd: leave }, AS_TYPED)
  } catch {
    // Throwing is the only way to stop the parser before its stack runs out.
  }
  return found
}

const inWords = ({ error }: ParseError) =>
  printParseErrorCode(error)
    .replace(/\B[A-Z](?=[a-z])/g, " $&")
    .toLowerCase()
