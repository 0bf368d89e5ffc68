/** The commands of nox's sessions. The noxfile is read, never run: nox installs. */
import { posix } from "node:path"
import { quote } from "../../base/shell-line"
import { childrenOf, fieldOf, readSyntax, type SyntaxNode } from "../../base/syntax/tree"
import type { Call, Followed } from "../known-checks"
import { readText } from "../shared/packages"
import type { Project } from "../toolchain"

interface Session {
  name: string
  isDefault: boolean
  scripts: string[]
}

const UNKNOWN = "$VALUE"

/** The words that an argument comes to, through constants. */
function wordsOf(node: SyntaxNode, values: Map<string, SyntaxNode>, depth = 0): string[] {
  const inner = (nodes: (SyntaxNode | undefined)[]) =>
    nodes.flatMap((one) => (one && depth < 5 ? wordsOf(one, values, depth + 1) : UNKNOWN))
  if (node.type === "keyword_argument" || /^\w+\.posargs$/.test(node.text)) return []
  if (node.type === "identifier") return inner([values.get(node.text)])
  if (/^(list|tuple|list_splat|parenthesized_expression|expression_list)$/.test(node.type))
    return inner(childrenOf(node))
  if (/^\w+\.posargs or /.test(node.text)) return inner(childrenOf(node))
  const parts = childrenOf(node)
  if (node.type !== "string" || parts.some(({ type }) => type === "interpolation")) return [UNKNOWN]
  return [quote(parts.find(({ type }) => type === "string_content")?.text ?? "")]
}

function assignmentsIn(block: SyntaxNode | null) {
  const assignments = childrenOf(block)
    .flatMap(childrenOf)
    .filter(({ type }) => type === "assignment")
  return assignments.flatMap((one): [string, SyntaxNode][] => {
    const value = fieldOf(one, "right")
    return value ? [[fieldOf(one, "left")?.text ?? "", value]] : []
  })
}

function readSessions(root: SyntaxNode): Session[] {
  const constants = new Map(assignmentsIn(root))
  const listed = constants.get("nox.options.sessions")
  const defaults = listed && wordsOf(listed, constants)
  return childrenOf(root).flatMap((node) => {
    const decorator = childrenOf(node).find(({ text }) => /^@(nox\w*\.)?session\b/.test(text))?.text
    const definition = fieldOf(node, "definition")
    const body = fieldOf(definition, "body")
    if (!decorator || !body) return []
    const name = /\bname\s*=\s*["']([^"']+)/.exec(decorator)?.[1] ?? fieldOf(definition, "name")?.text ?? ""
    const values = new Map([...constants, ...assignmentsIn(body)])
    const scripts = body.descendantsOfType("call").flatMap((call) => {
      const method = /^\w+\.(run|chdir|cd)$/.exec(fieldOf(call, "function")?.text ?? "")?.[1]
      if (!call || !method) return []
      const words = childrenOf(fieldOf(call, "arguments")).flatMap((argument) => wordsOf(argument, values))
      const line = [...(method === "run" ? [] : ["cd"]), ...words].join(" ")
      return call.parent?.parent?.id === body.id ? line : `if :; then ${line}; fi`
    })
    const isDefault = defaults ? defaults.includes(name) : !/\bdefault\s*=\s*False/.test(decorator)
    return { name, isDefault, scripts: [scripts.join("\n")] }
  })
}

/** A matrix asks for the same file many times. */
let last: { text: string; sessions: Session[] } | undefined

async function sessionsIn(text: string) {
  if (last?.text !== text) last = { text, sessions: await readSyntax("python", text, readSessions) }
  return last.sessions
}

export async function followNox({ words, dir, env }: Call, project: Project): Promise<Followed[] | null> {
  const text = (await readText(project, dir, "noxfile.py")).replace(/\r\n?/g, "\n")
  const line = words.join(" ").replace(/ -- .*/, "")
  if (!text || / (-f|--noxfile|-k|-t|--tags?|--keywords)\b/.test(line)) return null
  if (/ (--install-only|-l|--list)\b/.test(line)) return []
  const asked = (/ (?:-[se]|--sessions?)[ =](.*?)(?= -|$)/.exec(line)?.[1] ?? env.NOXSESSION)?.split(/[ ,]/)
  const isAsked = (name: string) => asked?.some((one) => one.replace(/(-(\d|pypy|\$)|\().*/, "") === name)
  const sessions = await sessionsIn(text)
  const chosen = sessions.filter(({ name, isDefault }) => isAsked(name) ?? isDefault)
  const file = posix.join(dir, "noxfile.py")
  return chosen.length > 0 ? chosen.map(({ name, scripts }) => ({ name, file, dir, scripts })) : null
}
