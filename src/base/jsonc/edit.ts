// Edits of a JSONC list or object that touch no other character. jsonc-parser's own `modify` reformats the lines
// around an edit and drops comments beside what it removes. `removeChild` undoes `appendChild` exactly.
import type { Node } from "jsonc-parser"

const TRIVIA = /(?:\s|\/\/[^\r\n]*|\/\*[^]*?\*\/)*/y
const COMMENTS_TO_LINE_END = /(?:[ \t]|\/\*(?:(?!\*\/)[^])*\*\/)*?(?:\/\/[^\r\n]*)?(?=[\r\n])/y

/** OpenCode fills these in before it parses, so they may stand where JSON allows only a value. */
export const maskPlaceholders = (text: string) =>
  text.replace(/\{(?:env|file):[^}"\r\n]{1,4096}\}/g, (found) => "1".repeat(found.length))

export const propertyOf = (object: Node | undefined, key: string) =>
  object?.children?.findLast((property) => property.children?.[0]?.value === key)

export const valueOf = (object: Node | undefined, key: string) => propertyOf(object, key)?.children?.[1]

const endOf = (node: Node) => node.offset + node.length
const splice = (text: string, from: number, to: number, addition = "") =>
  text.slice(0, from) + addition + text.slice(to)

function skip(pattern: RegExp, text: string, from: number): number | undefined {
  pattern.lastIndex = from
  return pattern.test(text) ? pattern.lastIndex : undefined
}

function commaAfter(text: string, node: Node | undefined): number | undefined {
  const at = node && skip(TRIVIA, text, endOf(node))
  return at !== undefined && text[at] === "," ? at : undefined
}

/** The line break and indent before `at`, if nothing else precedes it on its line. */
function breakBefore(text: string, at: number): string | undefined {
  const start = at - spacesBefore(text, at)
  const lineEnd = /\r\n$|[\r\n]$/.exec(text.slice(Math.max(0, start - 2), start))?.[0]
  return lineEnd && lineEnd + text.slice(start, at)
}

function spacesBefore(text: string, at: number) {
  let start = at
  while (text[start - 1] === " " || text[start - 1] === "\t") start--
  return at - start
}

export const lineEndOf = (text: string) => /\r\n|[\r\n]/.exec(text)?.[0] ?? "\n"

/** Adds `child`, an item or a `"key": value`, at the end, laid out like the one before it. */
export function appendChild(text: string, container: Node, child: string): string {
  const last = container.children?.at(-1)
  const comma = commaAfter(text, last)
  const from = comma !== undefined ? comma + 1 : last ? endOf(last) : container.offset + 1
  const lineEnd = skip(COMMENTS_TO_LINE_END, text, from)

  const closing = breakBefore(text, endOf(container) - 1)
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  "
  const newLine = lineEnd !== undefined && (last ? breakBefore(text, last.offset) : closing && closing + indent)
  // A comment at the end of the line is about the item before it, and stays there.
  const at = newLine ? lineEnd : from
  const added = splice(text, at, at, (newLine || (last ? " " : "")) + child + (comma === undefined ? "" : ","))
  return last && comma === undefined ? splice(added, from, from, ",") : added
}

/** Takes out an item or a property with its comma. Comments around it stay. */
export function removeChild(text: string, child: Node): string {
  const siblings = child.parent?.children ?? []
  const previous = siblings[siblings.indexOf(child) - 1]
  const ownComma = commaAfter(text, child)
  const comma = ownComma ?? commaAfter(text, previous)

  let rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1)
  const end = endOf(child)
  const spacesAfter = (skip(/[ \t]*/y, rest, end) ?? end) - end
  const endsLine = /[\r\n]/.test(rest[end + spacesAfter] ?? "")
  const newLine = breakBefore(rest, child.offset)

  if (newLine && endsLine) rest = splice(rest, child.offset - newLine.length, end + spacesAfter)
  else if (!newLine && previous) rest = splice(rest, child.offset - spacesBefore(rest, child.offset), end)
  else rest = splice(rest, child.offset, newLine || siblings.length > 1 ? end + spacesAfter : end)
  return ownComma === undefined && comma !== undefined ? splice(rest, comma, comma + 1) : rest
}

export const replaceNode = (text: string, node: Node, value: string) => splice(text, node.offset, endOf(node), value)

export const sourceOf = (text: string, node: Node) => text.slice(node.offset, endOf(node))
