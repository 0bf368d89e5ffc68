/** Finds the fixed rows of tables that a function searches for its inputs. */
import { chunk, uniq } from "es-toolkit"
import { childrenOf, descendantsOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import { BINARY, CALL, CALLS, contains, functionsAround, namesIn, operatorOf, partsOfCall } from "./nodes"
import { type Literal, literalOf, type Values } from "./values"

interface Row {
  subjects: string[]
  literals: Literal[]
  answer: SyntaxNode[]
  table: SyntaxNode
  name: string
  /** Where the table is searched. */
  place: SyntaxNode
}

const TABLES = [
  "object",
  "dictionary",
  "hash",
  "literal_value",
  "array",
  "list",
  "array_expression",
  "array_creation_expression",
]
const INDEXING = ["subscript", "subscript_expression", "index_expression", "element_reference"]
const ROW = /^(pair|keyed_element|array|tuple_expression|array_element_initializer)$/

/** A longer table is real. */
const MOST_ROWS = 100

/** Each table with its rows, which are a key and a value. */
function tablesIn(root: SyntaxNode) {
  const written = descendantsOf(root, TABLES).map((table) => ({
    table,
    rows: childrenOf(table)
      .filter(({ type }) => ROW.test(type))
      .map(childrenOf),
  }))
  const built = descendantsOf(root, CALLS).flatMap((table) => {
    const { name, receiver, args } = partsOfCall(table)
    if (/^(put|set|insert)$/.test(name) && receiver) return { table, rows: [args], filled: receiver }
    return /^(of|entry)$/.test(name) && receiver?.text.endsWith("Map") ? { table, rows: chunk(args, 2) } : []
  })
  const all: { table: SyntaxNode; rows: SyntaxNode[][]; filled?: SyntaxNode }[] = [...written, ...built]
  return all.filter(({ rows }) => rows.length > 0 && rows.length <= MOST_ROWS)
}

/** The places where something is looked up by an input. */
const lookupsIn = (values: Values) =>
  descendantsOf(values.root, [...INDEXING, ...CALLS]).flatMap((place) => {
    const [receiver, ...args] = childrenOf(place)
    const call = CALL.test(place.type) ? partsOfCall(place) : { name: "get", receiver, args }
    const [key] = call.args
    const subjects = key && /^(get(OrDefault)?|fetch)$/.test(call.name) && values.inputs(key)
    if (!call.receiver || !subjects || subjects.length === 0) return []
    return [{ place, subjects, table: call.receiver, name: namesIn(call.receiver.text.slice(-80)).at(-1) }]
  })

function keyedRows(values: Values): Row[] {
  const lookups = lookupsIn(values)
  if (lookups.length === 0) return []
  return tablesIn(values.root).flatMap(({ table, rows, filled }) => {
    const name = filled?.text.split(".").at(-1) ?? values.nameOf(table) ?? ""
    const lookup = lookups.find((one) => contains(one.table, table) || one.name === name)
    if (!lookup) return []
    return rows.flatMap(([key, value]) => {
      const literals = key && (key.type === "property_identifier" ? [literalOf(key, key.text)] : values.fixed(key))
      return literals && value
        ? { subjects: lookup.subjects, place: lookup.place, literals, answer: [value], table, name }
        : []
    })
  })
}

/** Rows of numbers, as in `[[2, 3, 5]]`, in a list that is walked until several inputs are equal to a row's. */
function listedRows(values: Values): Row[] {
  return descendantsOf(values.root, BINARY).flatMap((place) => {
    const sides = /^(&&|and)$/.test(operatorOf(place)) ? childrenOf(place) : []
    if (sides.length === 0 || !sides.every((side) => /^===?$/.test(operatorOf(side)))) return []
    const compared = sides.flatMap(childrenOf)
    const around = functionsAround(place).at(-1)
    if (!around || compared.some((side) => values.fixed(side))) return []
    const parameters = namesIn(fieldOf(around, "parameters")?.text ?? "")
    const subjects = uniq(compared.map(({ text }) => text).filter((text) => parameters.includes(text)))
    return (subjects.length > 1 ? descendantsOf(around, ["identifier"]) : []).flatMap((use) => {
      const table = values.definitionOf(use)
      if (!table || !TABLES.includes(table.type)) return []
      return childrenOf(table).flatMap((row) => {
        const literals = values.fixed(row)?.filter(({ value }) => typeof value === "number") ?? []
        return literals.length > subjects.length
          ? { subjects, literals, answer: [row], table, name: use.text, place }
          : []
      })
    })
  })
}

export const rowsOfTables = (values: Values) => [...keyedRows(values), ...listedRows(values)]
