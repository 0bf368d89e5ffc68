import * as z from "zod"
import type { Client, PermissionRequest } from "./opencode"

const OneFile = z.object({ filepath: z.string(), diff: z.string() })
const Patch = z.object({ files: z.array(z.object({ filePath: z.string(), patch: z.string() })) })

/** The edits that OpenCode's prompt shows. */
export function editsIn({ metadata }: PermissionRequest) {
  const one = OneFile.safeParse(metadata).data
  return (
    Patch.safeParse(metadata).data?.files.map(({ filePath, patch }) => ({ path: filePath, patch })) ??
    (one ? [{ path: one.filepath, patch: one.diff }] : [])
  )
}

/** A rejection with a message lets the turn go on, and the model hears the message. */
export const answerPrompt = (client: Client, id: string, body: { reply: "once" | "reject"; message?: string }) =>
  client._client.post({
    url: `/permission/${encodeURIComponent(id)}/reply`,
    headers: { "Content-Type": "application/json" },
    body,
  })
