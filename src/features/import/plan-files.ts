import { basename, join } from "node:path"
import type * as z from "zod"
import type { Note } from "../../protocol/horizon"
import type { Autonomy } from "../../protocol/horizon-config"
import type { OldVersion } from "../../protocol/imported"
import type { OldFiles } from "./old-files"
import { Decision07, type Feature07, Note10, Plan07, Plan10, Sources07, State07 } from "./old-plans"
import { LONG_AGO } from "./old-records"

export type OldAttempt = Partial<Record<"receipt" | "verdict" | "summary" | "audit" | "auditSummary", string>>
export type OldNote = Omit<Note, "at" | "request" | "feature"> & { at?: string; feature?: string }

export interface OldFeature {
  id?: string
  name?: string
  criteria?: string
  status?: string
  attempts: OldAttempt[]
  blocker?: { kind?: string; evidence?: string } | null
}

/** A plan of either version, with the gaps that it has on disk. */
export interface OldPlan {
  version: OldVersion
  id: string
  folder: string
  root?: string
  /** OpenCode sessions that worked on it. */
  sessions: string[]
  goal?: string
  autonomy?: Autonomy
  createdAt?: string
  completedAt?: string
  milestones: { id?: string; name?: string; features: OldFeature[] }[]
  /** Why it stood still. */
  pause?: string
}

function attemptsOf07(feature: z.infer<typeof Feature07>): OldAttempt[] {
  const { attempts, attemptHistory, verification, audit, workerSummary } = feature
  const last = {
    receipt: verification.receiptId,
    verdict: verification.verdict,
    summary: workerSummary,
    audit: audit.verdict,
    auditSummary: audit.summary,
  }
  return Array.from({ length: attempts }, (_, at) =>
    at === attempts - 1 ? last : { receipt: attemptHistory.find(({ attempt }) => attempt === at + 1)?.receiptId },
  )
}

/** `listed` is its entry in the index, which stands in for what the plan's own file lacks. */
export async function readPlan07(files: OldFiles, folder: string, listed: unknown): Promise<OldPlan | undefined> {
  const file = join(folder, "plan.json")
  const id = basename(folder)
  const own = await files.json(file, Plan07)
  const state = await files.json(join(folder, "state.json"), State07)
  const entry = Plan07.safeParse(listed).data
  const plan = own ?? entry
  if (!plan) return undefined
  const createdAt = plan.createdAt ?? entry?.createdAt
  const workers = plan.milestones.flatMap(({ features }) => features.map((one) => one.subAgentSessionId))
  return {
    version: "0.7.4",
    id,
    folder,
    createdAt,
    root: plan.workspaceRoot ?? entry?.workspaceRoot,
    sessions: [id, plan.openCodeSessionId, ...workers].filter((session) => session !== undefined),
    goal: plan.goal ?? entry?.goal,
    autonomy: plan.autonomyLevel ?? entry?.autonomyLevel,
    completedAt: plan.status === "completed" ? (plan.completedAt ?? createdAt ?? LONG_AGO) : undefined,
    milestones: plan.milestones.map((milestone) => ({
      ...milestone,
      features: milestone.features.map((one) => ({
        ...one,
        criteria: [one.description !== one.name && one.description, one.acceptanceCriteria].filter(Boolean).join("\n"),
        attempts: attemptsOf07(one),
      })),
    })),
    pause: own ? (state?.blocker?.evidence ?? state?.pauseReason) : `${file} cannot be read, so its features are lost.`,
  }
}

export async function readPlan10(files: OldFiles, folder: string): Promise<OldPlan | undefined> {
  const plan = await files.json(join(folder, "plan.json"), Plan10)
  if (!plan) return undefined
  return {
    ...plan,
    version: "1.0",
    id: basename(folder),
    folder,
    sessions: plan.session ? [plan.session] : [],
    autonomy: plan.autonomy === "manual" ? "supervised" : "full",
    pause: plan.pause?.evidence ?? plan.pause?.kind,
  }
}

export async function readNotes(files: OldFiles, { version, folder }: OldPlan): Promise<OldNote[]> {
  if (version === "1.0") return files.records(join(folder, "notes.jsonl"), Note10)
  const notes = (await files.records(join(folder, "decisions.jsonl"), Decision07)).map(
    ({ timestamp, feature, decision, ambiguity, rationale, researchResult, confidence }): OldNote => ({
      kind: "decision",
      at: timestamp,
      feature,
      text: decision,
      ambiguity,
      confidence,
      reason: [rationale, researchResult].filter(Boolean).join("; "),
    }),
  )
  const findings = await files.text(join(folder, "research", "findings.md"))
  const sources = (await files.json(join(folder, "research", "sources.json"), Sources07)) ?? []
  if (findings) notes.push({ kind: "research", text: findings, sources })
  for (const name of files.names(join(folder, "skills"))) {
    const text = await files.text(join(folder, "skills", name, "SKILL.md"))
    if (text) notes.push({ kind: "skill", name, text })
  }
  return notes
}
