import type { CallInput, CallOutput } from "./opencode"

const STILL_RUNNING = /^<task [^>]*state="running"/
const FAILURE = /<task_error>([\s\S]*)<\/task_error>/
const ANSWER = /<task_result>([\s\S]*)<\/task_result>/
const TASK_ID = /^(?:<task id="|task_id: )([\w-]+)/

/** OpenCode reports a subagent that said nothing as completed, and its caller then builds on work that was never done. */
export function guardTaskResult({ tool }: CallInput, result: CallOutput | undefined) {
  const output = result?.output ?? ""
  if (tool !== "task" || STILL_RUNNING.test(output)) return
  const answer = ANSWER.exec(output)?.[1]
  const failure = answer === undefined ? FAILURE.exec(output)?.[1] : undefined
  if (failure === undefined && (answer ?? output).trim()) return
  const id = TASK_ID.exec(output)?.[1]
  const what = failure === undefined ? "returned nothing" : `failed: ${failure.trim()}`
  throw new Error(
    `[UNAVAILABLE] The subagent ${what}. Do not count its task as done. Ask it again${id ? ` with task_id ${id}` : ""}, or do the work yourself.`,
  )
}
