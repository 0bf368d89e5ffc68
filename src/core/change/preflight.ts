import { randomUUID } from "node:crypto"
import { ParallaxError } from "../../base/errors"
import type { Change, Preflight } from "../../protocol/change"
import type { Params } from "../../protocol/requests"
import type { WorkspaceState } from "../../protocol/workspace"
import { fileKind } from "../../toolchains/file-kinds"
import { requireConfig } from "../config/parse"
import { designDocOf } from "../gate/gate"
import { locate } from "../gate/targets"
import { editsAreStopped, lastChangeOf, openChangeOf } from "../journal/changes"
import type { Workspace } from "../journal/workspace"
import { enterChange, observe } from "../tracking/observe"

type Reasoning = Pick<Preflight, "criteria" | "invariants" | "diagnosis">

export async function preflight(workspace: Workspace, { session, request, args }: Params<"preflight">) {
  const testChanges = await Promise.all(
    (args.testChanges ?? []).map(async ({ path, reason }) => ({ path: await pathInRoot(workspace, path), reason })),
  )
  const designDoc = args.designDoc && (await pathInRoot(workspace, args.designDoc))

  return workspace.journal.transact(async (draft) => {
    const { seen } = await observe(workspace, draft)
    const config = requireConfig(draft.state.config.trusted)
    const last = lastChangeOf(draft.state, session)
    let recorded = last?.preflights.find((one) => one.request === request)
    if (!recorded) {
      if (
        editsAreStopped(last) &&
        repeats(
          draft.state.changes.filter((change) => change.session === session),
          args,
        )
      ) {
        throw new ParallaxError(
          "This repeats an earlier preflight. Find out why the check keeps failing and give that as diagnosis, or close with hold.",
        )
      }
      const change = enterChange(draft, session, seen.tree, isNewTask(draft.state, session) ? randomUUID() : undefined)
      const touched = openChangeOf(draft.state, session)?.touched ?? []
      const afterEdits = touched.some(({ path }) => !["docs", "output"].includes(fileKind(path)))
      recorded = { ...args, at: new Date().toISOString(), request, designDoc, testChanges, afterEdits }
      draft.append({
        type: "preflighted",
        change,
        session,
        preflight: recorded,
      })
    }
    const lacksDesignDoc = config.designDocRequired && !designDocOf(lastChangeOf(draft.state, session))
    return [
      "Preflight recorded.",
      lacksDesignDoc && "Edits wait for a design document: call again with its path as designDoc.",
      args.ambiguity === "high" && "Ambiguity is high: ask the user, or say what you assume.",
    ]
      .filter(Boolean)
      .join(" ")
  })
}

/** The open change held when an earlier turn ended, and nobody closed it. */
function isNewTask(state: WorkspaceState, session: string) {
  const open = openChangeOf(state, session)
  const turn = state.turns.find((one) => one.session === session)
  return state.settled && open !== undefined && open.receipts.length > 0 && turn?.change !== open.id
}

async function pathInRoot(workspace: Workspace, requested: string) {
  const { place, path } = await locate(workspace, requested)
  if (place === "inside") return path
  throw new ParallaxError(
    `${requested} is not a file of this workspace. Give a path relative to its root.`,
    "INVALID_INPUT",
  )
}

const wordsOf = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "")

const textsOf = ({ criteria, invariants, diagnosis }: Reasoning) =>
  [criteria, invariants, diagnosis ?? criteria].map(wordsOf)

function repeats(changes: Change[], reasoning: Reasoning) {
  const said = new Set(changes.flatMap(({ preflights }) => preflights.flatMap(textsOf)))
  return textsOf(reasoning).every((text) => said.has(text))
}
