import * as z from "zod"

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

const FileArgs = z.object({ filePath: z.string().min(1) })
const HashlineArgs = z.object({ file: z.string().min(1) })
const BackgroundArgs = z.object({ background: z.literal([true, "true"]) })
const PatchArgs = z.object({ patchText: z.string() })

/** A subagent's own calls are seen one by one, so `task` itself counts as changing nothing. */
export const isShared = (tool: string) => SHARED.has(tool)

export const writesNothing = (tool: string) =>
  isShared(tool) || tool === "question" || (/^(parallax|horizon)_/.test(tool) && tool !== "parallax_script")

/** Only OpenCode 2's shell has this argument. */
export const outlivesItsCall = (tool: string, args: unknown) =>
  tool === "bash" && BackgroundArgs.safeParse(args).success

export const patchPaths = (patch: string) =>
  patch.split("\n").flatMap((line) => PATCH_HEADER.exec(line)?.[1]?.trim() || [])

/** The files that an edit tool names, or null for a tool that may write anywhere. The arguments are not yet validated. */
export function targetsOf(tool: string, args: unknown): string[] | null {
  if (tool === "apply_patch") return patchPaths(PatchArgs.safeParse(args).data?.patchText ?? "")
  if (tool !== "write" && tool !== "edit" && tool !== "hashline_edit") return null
  const path =
    tool === "hashline_edit" ? HashlineArgs.safeParse(args).data?.file : FileArgs.safeParse(args).data?.filePath
  return path ? [path] : []
}
