import { posix } from "node:path"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import { requireConfig } from "../../core/config/parse"
import type { Workspace } from "../../core/journal/workspace"
import { configInForce } from "../../core/tracking/config-in-force"
import type { Setup } from "../../protocol/debate"
import { MAX_TOPIC } from "../../protocol/debate-requests"
import { SYNTHESISER } from "../../protocol/debate-view"
import type { Params } from "../../protocol/requests"
import { answerEvents } from "./answers"
import { diffSubject } from "./diff-subject"
import { complexityOf } from "./formats/complexity"
import { MAX_REVIEW_ROUNDS } from "./formats/review"
import { BAD_ROUNDS, MAX_ROUNDS } from "./options"
import { vendorQuestion } from "./questions"
import { occupantOf, seatMembers, setFor } from "./seats"
import { readSets } from "./sets"
import { readSource } from "./sources"
import { type DebateStore, isRunning } from "./store"
import { providerOf } from "./vendors"

const DEFAULT_ROUNDS = 3

/** Records a debate, and calls no model. Asking again for one that was cut off gives that one. */
export async function startDebate(
  debates: DebateStore,
  asked: Params<"startDebate">,
  { forTask = false } = {},
): Promise<string> {
  const { workspace } = debates
  const { kind, rounds, models } = asked
  if (rounds !== undefined && !(Number.isInteger(rounds) && rounds >= 1 && rounds <= MAX_ROUNDS))
    throw new ParallaxError(BAD_ROUNDS, "INVALID_INPUT")
  const file = await readSets(workspace.paths)
  if (file.error) throw new ParallaxError(`${file.error} Debates are off until that file is mended.`, "INVALID_INPUT")
  const set = setFor(file, asked.set)
  const topic = await topicOf(workspace, asked)
  const config = requireConfig(await configInForce(workspace))

  const id = digest([asked.session, asked.request], 8)
  const session = occupantOf(models, asked.model.id, asked.model.variant)
  const complexity = kind === "hyperplan" ? complexityOf(topic) : 0
  const members = seatMembers({ id, request: asked, complexity, file, models, session })
  const folder = posix.normalize(config.debateFolder.replaceAll("\\", "/")).replace(/\/$/, "")
  const diff = kind === "diff" ? await diffSubject(debates, { ...asked, forTask }, folder) : null
  const seated = members.map(({ model }) => model).sort()
  const fingerprint = digest([
    kind,
    topic,
    rounds,
    set?.name,
    seated,
    diff?.tree,
    diff?.patch,
    diff?.plan?.hash,
    ...(forTask ? ["task"] : []),
  ])
  const cutOff = (await debates.all()).find(
    (one) => one.setup.fingerprint === fingerprint && !one.end && !isRunning(one),
  )
  if (cutOff) return cutOff.setup.id

  const { providers } = await debates.consents.read()
  // The model that did the work has seen the code already.
  const isAlone = forTask && seated.every((model) => model === session.model)
  const setup: Setup = {
    id,
    at: new Date().toISOString(),
    kind,
    topic,
    session: asked.session,
    fingerprint,
    set: set?.name ?? null,
    continuation: set?.continuation ?? "ask",
    maxRounds:
      kind === "panel"
        ? (rounds ?? DEFAULT_ROUNDS)
        : kind === "hyperplan"
          ? 3
          : Math.min(rounds ?? Infinity, MAX_REVIEW_ROUNDS),
    members,
    synthesiser: { ...session, id: SYNTHESISER, label: "Synthesis" },
    needsConsent: !set && !isAlone && members.some(({ model }) => !providers.includes(providerOf(model))),
    complexity,
    limits: {
      cost: config.debateMaxCost,
      unpricedTokens: config.debateMaxTokens,
      deadlineMs: config.debateTimeoutMs,
      steps: config.debateMaxSteps,
    },
    folder,
    diff,
  }
  await workspace.ensureStateFolder()
  await debates.log(id).transact((draft) => {
    if (draft.state.setup) return
    draft.append({ type: "set-up", setup })
    // A task takes a fresh reviewer of the same vendor over none. The result is marked DEGRADED all the same.
    const debate = { ...draft.state, setup }
    const oneVendor = forTask && vendorQuestion(debate)
    if (oneVendor) draft.append(...answerEvents(debate, oneVendor, "degraded", null))
  })
  return id
}

/** A plan may be given as the path of its file, which spares a model from typing it again. */
async function topicOf({ root }: Workspace, { kind, topic }: Params<"startDebate">) {
  const isPlan = kind === "plan" || kind === "hyperplan"
  const isPath = isPlan && /^@?[^\n]{1,300}\.(md|txt)$/.test(topic.trim())
  const source = isPath ? await readSource(root, topic.trim().replace(/^@/, "")) : null
  if (isPath && !/\s/.test(topic.trim()) && !(source && "path" in source))
    throw new ParallaxError(
      `${topic.trim()} cannot be read as the plan. ${source?.problem ?? "There is no such file."}`,
      "INVALID_INPUT",
    )
  const text = (source && "path" in source && source.versions[0]) || topic
  if (kind !== "diff" && !text.trim())
    throw new ParallaxError(
      isPlan ? "Which plan? Give its text, or the path of its file." : "What should be debated? Give a topic.",
      "INVALID_INPUT",
    )
  if (text.length > MAX_TOPIC)
    throw new ParallaxError(`The topic is longer than ${MAX_TOPIC} characters. Shorten it.`, "INVALID_INPUT")
  return text
}
