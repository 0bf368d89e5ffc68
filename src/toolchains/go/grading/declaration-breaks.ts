/** Nothing can stand in for a value of an unknown type, so a variable changes right after it is declared. */
import { compact, uniq } from "es-toolkit"
import { childrenOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { PossibleBreak } from "../../grading"
import { wrapping } from "../../shared/sites"
import { changing } from "./expression-breaks"
import { on } from "./runtime"
import { afterwards, namesIn, type Source, statementDeclaring, valuesIn, withSwitches } from "./switches"
import { calleeOf, closest, isA, resultsAround, STRINGS, zeroOf } from "./syntax"

const ERROR_NAME = /^err|Err(or)?$/
const LITERALS = [...STRINGS, "int_literal", "float_literal", "rune_literal", "true", "false"]
const COMMON_STRUCTS = ["time.Time", "reflect.Value"]

/** Types of structs and arrays that the value may have, the likeliest first. */
function structsFor(value: SyntaxNode, { text }: Source) {
  const written = fieldOf(value, "type")?.text
  if (written) return [written]
  const callee = calleeOf(value).split(".").at(-1)
  const called = childrenOf(value.tree.rootNode).find((declared) => fieldOf(declared, "name")?.text === callee)
  const common = COMMON_STRUCTS.filter((type) => text.includes(`"${type.split(".")[0]}"`))
  const types = uniq([...resultsAround(called), ...common, ...resultsAround(value)])
  return types.filter((type) => zeroOf(type).startsWith("*new(")).slice(0, 3)
}

function guessesFor(names: string[], value: SyntaxNode, source: Source) {
  const named = names.filter((name) => name !== "_")
  const name = named.find((one) => !ERROR_NAME.test(one))
  const errors = named.filter((one) => ERROR_NAME.test(one)).map((one) => `${one} = nil`)
  if (!name) return errors
  const zeros = uniq(["nil", '""', "0", ...structsFor(value, source).map(zeroOf)])
  const last = named.at(-1)
  const found = last !== name && errors.length === 0 && `${last} = !${last}`
  return compact([`${name} = !${name}`, ...zeros.map((zero) => `${name} = ${zero}`), ...errors, found])
}

/** No statement can follow a variable of the package, but an `init` can. */
function changingAtStart(spec: SyntaxNode, guesses: string[], { text }: Source): PossibleBreak[] {
  const declaration = closest(spec, ["var_declaration"])
  if (!declaration || !isA(declaration.parent, "source_file")) return []
  const [start, end] = [spec.startIndex, declaration.endIndex]
  return guesses.map((guess) => ({
    kind: "value",
    start,
    end,
    replacement: `${text.slice(start, end)}; func init() { ${guess} }`,
    isGuess: true,
    switch: wrapping(declaration, (id) => ["", `; func init() { if ${on(id)} {\n${guess}\n} }`]),
  }))
}

export function declarationBreaks(node: SyntaxNode, source: Source): PossibleBreak[] {
  const [statement, values, names] = [statementDeclaring(node), childrenOf(valuesIn(node)), namesIn(node)]
  const [value] = values
  if (!value || values.every((one) => isA(one, ...LITERALS))) return []
  const guesses = guessesFor(names, value, source)
  if (!statement) return changingAtStart(node, guesses, source)
  // Such a call is there for its effect.
  const skipping = changing(value, "removal", "error(nil)", "error")
  const canSkip = names.join() === "err" && calleeOf(value) && source.canDrop(skipping)
  const changed = guesses.map((guess) => ({
    ...changing(statement, "value", `${statement.text}; ${guess}`),
    isGuess: true,
    switch: afterwards(statement, () => guess),
  }))
  return [...withSwitches(value, canSkip ? [skipping] : [], source), ...changed]
}
