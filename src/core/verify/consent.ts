/** A person's answer to whether other versions of the code may run unconfined. Nothing on the link leads here. */
import { rm } from "node:fs/promises"
import { join } from "node:path"
import * as z from "zod"
import { EventLog } from "../../base/log/event-log"
import { isAlive } from "../../base/process/owner"
import { isInsideCheck } from "../../base/process/watchdog"
import type { Environment } from "../../protocol/checks"
import { isRunning } from "../journal/running"
import type { Workspace } from "../journal/workspace"

const Standing = z.object({ allowed: z.boolean().nullable().default(null) })
const Answer = z.object({ type: z.literal("answered"), allowed: z.boolean(), at: z.string() })

const fileOf = ({ paths }: Workspace) => join(paths.own, "unconfined-runs.jsonl")

function answers(workspace: Workspace) {
  return new EventLog<z.infer<typeof Standing>, z.infer<typeof Answer>>({
    file: fileOf(workspace),
    sealer: workspace.sealer,
    state: Standing,
    event: Answer,
    apply: (_, { allowed }) => ({ allowed }),
  })
}

/** Null while nobody has answered. A line that is damaged or not sealed is no answer. */
export async function unconfinedAnswer(workspace: Workspace) {
  return (await answers(workspace).read()).allowed
}

export async function answerUnconfined(workspace: Workspace, allowed: boolean) {
  // With one answer in the file, cutting off its end cannot bring back an earlier one.
  await rm(fileOf(workspace), { force: true })
  await answers(workspace).transact((draft) =>
    draft.append({ type: "answered", allowed, at: new Date().toISOString() }),
  )
}

/** Whether this process may be an agent's or a check's. They can drop their variables, but not the journal's record. */
export async function mayBeAgent({ journal }: Workspace, env: Environment) {
  if (env.PARALLAX_SESSION_ID || isInsideCheck(env)) return true
  const { calls, checks } = await journal.read()
  return calls.some(({ targets, owner }) => targets === null && isAlive(owner)) || checks.some(isRunning)
}

/** A CI machine has nothing of a person's to lose. But an agent or a check can set CI too. */
export async function isCiMachine(workspace: Workspace, env: Environment) {
  return !/^(|0|false)$/i.test(env.CI ?? "") && !(await mayBeAgent(workspace, env))
}
