import type { ShellRule } from "../../protocol/rights"

/** `*` is any text and `?` any character. A closing ` *` also matches the bare command. */
export function matchesWildcard(text: string, pattern: string): boolean {
  const source = pattern
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replace(/\*+/g, ".*")
    .replace(/\?/g, ".")
    .replace(/ \.\*$/, "( .*)?")
  return new RegExp(`^${source}$`, "s").test(text)
}

/** Whether a command may run without asking. Null rules are a person's. */
export const leaveUnder = (rules: ShellRule[] | null, approvedCommands: string[]) => (command: string) =>
  !rules || Object.values(permissionFor([command], rules, approvedCommands)).flat().length === 0

/** A check runs the project's code, so it needs the same leave as the agent's shell. */
export function permissionFor(commands: string[], rules: ShellRule[], approved: string[]) {
  const actionFor = (command: string) =>
    rules.findLast(({ pattern }) => matchesWildcard(command, pattern))?.action ?? "ask"
  return {
    denied: commands.filter((command) => actionFor(command) === "deny"),
    toAsk: commands.filter((command) => actionFor(command) === "ask" && !approved.includes(command)),
  }
}
