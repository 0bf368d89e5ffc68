import * as z from "zod"
import { retirementOf } from "../../protocol/legacy-tools"

const InvalidCall = z.object({ tool: z.string() })

/** OpenCode turns a call of an unknown tool into one of `invalid`, so the old names need no place in the tool list. */
export function answerRetiredTool(tool: string, args: unknown) {
  const answer = tool === "invalid" && retirementOf(InvalidCall.safeParse(args).data?.tool ?? "")
  if (answer) throw new Error(answer)
}
