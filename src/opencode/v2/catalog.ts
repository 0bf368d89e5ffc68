import type { ModelRequest } from "./api"

/** The heading of OpenCode's own tools, and its entries, whose lines are indented or begin with `}`. */
const OWN_TOOLS = /^- opencode \((\d+ tools?)[^)\n]*\)(.*)\n {2}- tools\.opencode\..*(?:\n[ }].*)*/m
const COMPLETE = "The catalog is complete."
const PARTIAL =
  "The catalog is partial. Inside `execute`, `return search({ query })` gives the signatures of tools that are not shown."

/**
 * OpenCode 2 spends a fifth of every request on the signatures of its tools for sessions, worktrees and models.
 * This lists them as OpenCode lists tools that do not fit its own budget: they stay callable, and `search` finds them.
 */
export function shortenCatalog({ system }: ModelRequest) {
  for (const part of system.filter(({ text }) => OWN_TOOLS.test(text)))
    part.text = part.text.replace(OWN_TOOLS, "- opencode ($1, none shown)$2").replace(COMPLETE, PARTIAL)
}
