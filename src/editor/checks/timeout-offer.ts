import type * as vscode from "vscode"
import { run } from "../commands/run"
import { notify } from "../notify"
import { duration } from "../text"
import type { Projects } from "../workspace/projects"

/** Offers a way on after a timeout, once for each limit, reloads included. The Protocol view keeps the offer. */
export function offerAfterTimeouts(projects: Projects, storage: vscode.Memento): vscode.Disposable {
  return projects.onDidChange(() => {
    for (const { key, status } of projects.views) {
      const limit = status?.timedOutAfterMs
      const offered = `timeoutOffered.v1:${key}`
      if (!limit || storage.get(offered) === limit) continue
      void storage.update(offered, limit)
      notify.warning(`The check was stopped after ${duration(limit)}, so automatic checks are paused.`, {
        "Allow Longer…": () => run("parallax.extendTimeout", { project: key }),
        "Narrow the Check": () => run("parallax.openConfig", { project: key }),
      })
    }
  })
}
