/** Reads CMake's language as far as telling its commands and their arguments apart. Pure. */

export interface Command {
  /** In lower case. */
  name: string
  /** As written, with their quotes. */
  args: string[]
}

const TOKEN = /#?\[(=*)\[[^]*?\]\1\]|#.*|[()]|(?:"(?:[^"\\]|\\[^])*"|\\.|[^\s()#"\\])+/g

export function commandsIn(text: string): Command[] {
  const commands: Command[] = []
  let name = ""
  let depth = 0
  for (const [token] of text.matchAll(TOKEN)) {
    if (token.startsWith("#")) continue
    if (token === ")") depth = Math.max(0, depth - 1)
    if (depth > 0) commands.at(-1)?.args.push(token)
    else if (token === "(") commands.push({ name: name.toLowerCase(), args: [] })
    else name = token
    if (token === "(") depth++
  }
  return commands
}

export const written = ({ name, args }: Command) => `${name}(${args.join(" ")})`

export const unquoted = (arg = "") => arg.replace(/^"([^]*)"$/, "$1")
