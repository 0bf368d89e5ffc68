const SHARED = new Set([
  "read",
  "glob",
  "grep",
  "list",
  "lsp",
  "webfetch",
  "websearch",
  "skill",
  "todowrite",
  "invalid",
  "task",
])
const PATCH_HEADER = /^\s*\*\*\* (?:Add File|Update File|Delete File|Move to):(.*)$/s

/** OpenCode has not validated the arguments yet. */
const argument = (args: unknown, name: string) => (args as Record<string, unknown> | null | undefined)?.[name]

export function textArgument(args: unknown, name: string) {
  const value = argument(args, name)
  return typeof value === "string" ? value : ""
}

/** A subagent's own calls are seen one by one, so `task` itself counts as changing nothing. */
export const isShared = (tool: string) => SHARED.has(tool)

export const writesNothing = (tool: string) =>
  isShared(tool) || tool === "question" || (/^(parallax|horizon)_/.test(tool) && tool !== "parallax_script")

/** Only OpenCode 2's shell has this argument. */
export const outlivesItsCall = (tool: string, args: unknown) =>
  tool === "bash" && (argument(args, "background") === true || textArgument(args, "background") === "true")

export const patchPaths = (patch: string) =>
  patch.split("\n").flatMap((line) => PATCH_HEADER.exec(line)?.[1]?.trim() || [])

/** The files that an edit tool names, or null for a tool that may write anywhere. */
export function targetsOf(tool: string, args: unknown): string[] | null {
  if (tool === "apply_patch") return patchPaths(textArgument(args, "patchText"))
  if (tool !== "write" && tool !== "edit" && tool !== "hashline_edit") return null
  const path = textArgument(args, tool === "hashline_edit" ? "file" : "filePath")
  return path ? [path] : []
}

/** What a call may set going, apart from an edit of the files that it names. */
export const effectOf = (tool: string, args: unknown) => ({
  mayWrite: !writesNothing(tool) && targetsOf(tool, args) === null,
  subagent: tool === "task" ? textArgument(args, "subagent_type") : undefined,
  mode: tool === "parallax_mode" ? textArgument(args, "mode") : undefined,
})
