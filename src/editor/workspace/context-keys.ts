import * as vscode from "vscode"
import { lacksTest } from "../../engine/edits"
import { hasEnded } from "../../engine/horizon"
import { canOverride } from "../../protocol/status"
import { blockingIn } from "../findings"
import type { Overview } from "./overview"
import type { FolderView } from "./view"

const newestOf = ({ status }: FolderView) => status?.changes[0]

/** Each key holds if it does for some folder. */
const KEYS: Record<string, (view: FolderView) => unknown> = {
  running: ({ gate }) => gate !== "not-running",
  hasReview: ({ review }) => review?.files.length,
  hasGradedHunks: ({ review }) => review?.files.some(({ hunks }) => hunks.some(({ grades }) => grades[0])),
  lacksTests: ({ review }) => review?.graded.some(({ lines }) => lines.some(lacksTest)),
  hasComments: ({ review }) => review?.comments.length,
  hasCheckpoints: ({ review }) => review?.checkpoints.length,
  canRedo: ({ review }) => review?.reversals.length,
  editWaits: ({ questions }) => questions?.length,
  hasReceipts: ({ ledger }) => ledger.length,
  hasChange: newestOf,
  differsFromPass({ status, review }) {
    const lastPass = review?.checkpoints.find(({ kind }) => kind === "pass")
    return lastPass && !status?.currentTrees.includes(lastPass.tree)
  },
  canOverride: ({ status }) => status?.changes.slice(0, 1).some(canOverride),
  hasFinding: (view) => blockingIn(newestOf(view)).length,
  hasKnownFailures: (view) => newestOf(view)?.acceptableFailures.length,
  overrideRequested: (view) => newestOf(view)?.overrideRequested,
  editsStopped: (view) => newestOf(view)?.editsStopped,
  timedOut: ({ status }) => status?.timedOutAfterMs,
  taskDone: ({ task }) => task?.status === "done",
  taskOpen: ({ task }) => task && task.status !== "done" && task.status !== "dropped",
  planWaits: ({ task }) => task?.status === "approval",
  hasDebates: ({ debates }) => debates.length,
  hasPlans: ({ plans }) => plans.length,
  planOpen: ({ plans }) => plans[0] && !hasEnded(plans[0].plan),
}

/** Keeps the keys that `when` clauses in package.json read. */
export function publishContextKeys(overview: Overview): vscode.Disposable {
  const published = new Map<string, boolean>()
  function publish(key: string, value: boolean) {
    if (published.get(key) === value) return
    published.set(key, value)
    void vscode.commands.executeCommand("setContext", `parallax.${key}`, value)
  }
  return overview.onDidChange(() => {
    const { views } = overview
    const isLoaded = views.every(({ status, error }) => status !== null || error !== null)
    publish("loaded", isLoaded)
    for (const [key, holds] of Object.entries(KEYS)) publish(key, views.some(holds))
  })
}
