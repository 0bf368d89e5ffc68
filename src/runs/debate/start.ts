import { posix } from "node:path"
import { ParallaxError } from "../../base/errors"
import { digest } from "../../base/hash"
import { requireConfig } from "../../core/config/parse"
import type { Workspace } from "../../core/journal/workspace"
import { configInForce } from "../../core/tracking/config-in-force"
import type { Debate, DebateEvent, Setup } from "../../protocol/debate"
import { MAX_TOPIC } from "../../protocol/debate-requests"
import { SYNTHESISER } from "../../protocol/debate-view"
import type { ConnectedModel } from "../../protocol/models"
import type { Params } from "../../protocol/requests"
import { startingNow } from "../starting"
import { diffSubject } from "./diff-subject"
import { complexityOf } from "./formats/complexity"
import { criticsFor } from "./formats/hyperplan"
import { setUpEvents } from "./one-vendor"
import { BAD_ROUNDS, MAX_ROUNDS } from "./options"
import { occupantOf, seatMembers, setFor } from "./seats"
import { readSets } from "./sets"
import { readSource } from "./sources"
import { type DebateStore, isRunning } from "./store"
import { providerOf } from "./vendors"

const USUAL_ROUNDS = { panel: 3, hyperplan: 3, plan: 4, diff: 4 }

/** Records a debate, and calls no model. Asking again for one that was cut off gives that one. */
export async function startDebate(
  debates: DebateStore,
  asked: Params<"startDebate">,
  { task }: { task?: string } = {},
): Promise<string> {
  const { workspace } = debates
  const { kind, rounds, models } = asked
  if (rounds !== undefined && !(Number.isInteger(rounds) && rounds >= 1 && rounds <= MAX_ROUNDS))
    throw new ParallaxError(BAD_ROUNDS, "INVALID_INPUT")
  if (kind === "hyperplan" && rounds !== undefined && rounds !== USUAL_ROUNDS.hyperplan)
    throw new ParallaxError(`Hyperplan always has ${USUAL_ROUNDS.hyperplan} rounds. Leave rounds out.`, "INVALID_INPUT")
  const forTask = task !== undefined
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
  const earlier = await debates.all()
  const starting: DebateEvent[] = asked.owner ? [{ type: "starting", starter: startingNow(asked.owner) }] : []
  const cutOff = earlier.find((one) => one.setup.fingerprint === fingerprint && !one.end && !isRunning(one))
  if (cutOff) {
    await debates.transact(cutOff.setup.id, (draft) => draft.append(...starting))
    return cutOff.setup.id
  }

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
    maxRounds: rounds ?? USUAL_ROUNDS[kind],
    members,
    synthesiser: { ...session, id: SYNTHESISER, label: "Synthesis" },
    needsConsent: !set && !isAlone && members.some(({ model }) => !providers.includes(providerOf(model))),
    task,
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
    if (!draft.state.setup) draft.append(...setUpEvents(setup, models, earlier), ...starting)
  })
  return id
}

/** Seats the default member set in place of the members that Parallax chose, before any of them has been called. */
export async function reseatEvents(debates: DebateStore, { setup, backups }: Debate, models: ConnectedModel[]) {
  const file = await readSets(debates.workspace.paths)
  const set = setFor(file, undefined)
  if (!set)
    throw new ParallaxError(
      file.error ??
        "No member set is configured. Run Parallax: Edit Debate Member Sets or write .parallax/debate.yaml, then answer again.",
      "INVALID_INPUT",
    )
  const { id, kind, topic, complexity, synthesiser: session } = setup
  const force = setup.members.length > criticsFor(complexity).length
  const members = seatMembers({ id, request: { kind, topic, force }, complexity, file, models, session })
  const reseated = { ...setup, members, set: set.name, continuation: set.continuation, needsConsent: false }
  return setUpEvents(reseated, [...models, ...backups], await debates.all())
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
