import { mkdir, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { hasCode, ParallaxError } from "../../base/errors"
import { readText } from "../../base/files/files"
import { sha256 } from "../../base/hash"
import { bullets, paragraphs, quoted } from "../../base/words"
import { STATE_FOLDER } from "../../core/store/paths"
import type { Debate } from "../../protocol/debate"
import { FATE_WORDS, type FrozenPlan } from "../../protocol/debate-view"
import { degradationOf, membersOf } from "./fold"
import { acceptedFindings, deadlocksOf } from "./formats/review"
import { reviewFindings } from "./formats/review-findings"
import type { DebateStore } from "./store"
import { slugOf } from "./view"

const FOLDER = `${STATE_FOLDER}/plans`
const NAMED = /\.parallax[\\/]plans[\\/]([\w.-]+\.md)/
const RECORD = "\n\n## Debate record\n"

const cell = (text: string) => text.replace(/\s+/g, " ").replaceAll("|", "\\|")

/** The plan under review, with the findings that were accepted. */
export function amendedPlan(debate: Debate) {
  const amendments = acceptedFindings(debate)
  return paragraphs(
    debate.setup.topic.trim().replaceAll("\r\n", "\n"),
    amendments.length > 0 &&
      `## Amendments\n\nWhere these differ from the text above, they hold.\n\n${bullets(amendments)}`,
  )
}

function frozenText(debate: Debate) {
  const { setup, turns, answers } = debate
  const amendments = acceptedFindings(debate)
  const ruled = deadlocksOf(debate).map(({ finding, claim, author, reviewer, ruling }) => {
    return `| ${[finding, claim, author, reviewer, `With the ${ruling}`].map(cell).join(" | ")} |`
  })
  const degraded = degradationOf(debate)
  const consent = answers.findLast(({ effect }) => effect.occupant)
  const fields = {
    Participants: membersOf(debate)
      .map(({ label, model }) => `${label}: ${model}`)
      .join(", "),
    "Rounds used": `${turns.at(-1)?.round} of ${setup.maxRounds}`,
    Outcome: ruled.length > 0 ? "escalated" : amendments.length > 0 ? "converged with amendments" : "converged",
    "Verification status": degraded ? "DEGRADED" : "FULL",
    Degradation: degraded ? "one vendor" : "none",
    "Authorized by": consent ? `${consent.by ?? "the guided flow"} at round ${consent.round}` : "n/a",
    "Raw rounds": `${STATE_FOLDER}/debates/${setup.id}.jsonl`,
  }
  const rows = reviewFindings(debate).map(({ id, claim, fate, history }) => {
    return `| ${id} | ${cell(claim)} | Reviewer | ${FATE_WORDS[fate]} | ${cell(history.at(-1)?.text ?? "")} |`
  })
  const table = ["| # | Claim | Raised by | Outcome | Evidence |", "|---|---|---|---|---|", ...rows].join("\n")
  const record = paragraphs(
    bullets(Object.entries(fields).map(([name, value]) => `**${name}:** ${value}`)),
    `### Resolved points\n\n${rows.length > 0 ? table : "None were raised."}`,
    ruled.length > 0 &&
      `### Escalated points (user-decided)\n\n| # | Question | Session position | Reviewer position | Owner's call |\n|---|---|---|---|---|\n${ruled.join("\n")}`,
    degraded && `### Degraded-mode note\n\n${degraded}`,
  )
  return `${amendedPlan(debate)}${RECORD}\n${record}\n`.replaceAll("\r\n", "\n")
}

/** Never writes over another plan. */
export async function freezePlan(root: string, debate: Debate): Promise<FrozenPlan> {
  const { id, at } = debate.setup
  const text = frozenText(debate)
  for (let copy = 1; ; copy++) {
    const path = `${FOLDER}/${at.slice(0, 10)}-${slugOf(debate.setup)}${copy > 1 ? `-${copy}` : ""}.md`
    const file = join(root, path)
    await mkdir(dirname(file), { recursive: true })
    await writeFile(file, text, { flag: "wx" }).catch((error: unknown) => {
      if (!hasCode(error, "EEXIST")) throw error
    })
    if ((await readText(file)) === text)
      return { path, hash: sha256(text), debate: id, degraded: degradationOf(debate) !== null }
  }
}

/** The plan without its record. Git may have changed the file's line ends, and nothing else may have changed. */
export async function readFrozen(root: string, { path, hash }: FrozenPlan) {
  const text = (await readText(join(root, path)))?.replaceAll("\r\n", "\n")
  if (text !== undefined && sha256(text) === hash) return text.slice(0, text.lastIndexOf(RECORD))
  throw new ParallaxError(
    `${path} ${text === undefined ? "is gone" : "has changed since it was frozen"}. Restore it, or review the plan again with /review-plan.`,
    "CORRUPT_DATA",
  )
}

/** The review that froze the plan which `text` names, if it names one. */
export function planNamedIn(debates: Debate[], text: string) {
  const name = NAMED.exec(text)?.[1]
  const debate = debates.find(({ frozen }) => frozen?.path === `${FOLDER}/${name}`)
  if (debate || !name) return debate
  throw new ParallaxError(`No review on this machine froze ${FOLDER}/${name}. Review it with /review-plan first.`)
}

export async function bindImplementer(debates: DebateStore, session: string, prompt: string) {
  const { root, store } = debates.workspace
  const all = await debates.all()
  const own = all.find(({ implementer }) => implementer?.session === session)
  const debate = planNamedIn(all, prompt) ?? own ?? all.find(({ frozen }) => frozen)
  if (!debate?.frozen)
    throw new ParallaxError("The implementer needs a frozen plan. Review one with /review-plan first.")
  const text = await readFrozen(root, debate.frozen)
  if (debate === own) return null
  const tree = debate.implementer?.tree ?? (await store.snapshot()).tree
  await debates.transact(debate.setup.id, (draft) =>
    draft.append({ type: "implementing", implementer: { session, tree } }),
  )
  return `The frozen plan ${debate.frozen.path}${debate.frozen.degraded && !debate.setup.oneVendor ? " (DEGRADED)" : ""}:\n${quoted("plan", text)}`
}
