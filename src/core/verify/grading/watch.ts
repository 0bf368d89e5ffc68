import { setTimeout as sleep } from "node:timers/promises"
import { ParallaxError } from "../../../base/errors"
import type { WorkspaceState } from "../../../protocol/workspace"
import { sameContent } from "../../change/present"
import type { Workspace } from "../../journal/workspace"

const LOOK_EVERY_MS = 1000
/** In a large repository a snapshot is slow, so it gets only this share of the time. */
const SHARE_OF_TIME = 0.05

/** Runs `work` with a signal that aborts once the content is no longer `tree`, or `mustYield` says so. */
export async function whileUnchanged<T>(
  workspace: Workspace,
  { tree, signal, mustYield }: { tree: string; signal?: AbortSignal; mustYield?: (state: WorkspaceState) => boolean },
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController()
  const either = AbortSignal.any([stop.signal, ...(signal ? [signal] : [])])
  async function watch() {
    for (let tookMs = 0; ;) {
      await sleep(Math.max(LOOK_EVERY_MS, tookMs / SHARE_OF_TIME), null, { signal: either })
      const began = performance.now()
      const [state, now] = [await workspace.journal.read(), await workspace.store.snapshot()]
      if (mustYield?.(state) || !(await sameContent(workspace, state, now.tree)).has(tree))
        throw new ParallaxError("The files changed while their lines were graded. Try again.", "CONFLICT")
      tookMs = performance.now() - began
    }
  }
  const watching = watch().catch((error: unknown) => stop.abort(error))
  try {
    return await work(either)
  } finally {
    stop.abort()
    await watching
  }
}
