import type * as vscode from "vscode"
import { some } from "../../base/words"
import { nameOf } from "../../protocol/checks"
import { firstFoundChecks } from "../../protocol/receipts"
import { run } from "../commands/run"
import { notify } from "../notify"
import type { Projects } from "../workspace/projects"

/** Shows which checks were found, once for each folder, when its first receipt appears. */
export function showFirstChecks(projects: Projects, storage: vscode.Memento): vscode.Disposable {
  return projects.onDidChange(() => {
    for (const { key, name, ledger } of projects.views) {
      const shown = `checksShown.v1:${key}`
      const found = firstFoundChecks(ledger)
      if (found.length === 0 || storage.get(shown)) continue
      void storage.update(shown, true)
      notify.info(
        `Parallax checks ${name} with ${some(found.map(nameOf), 5)}. To change that, name your own "checks".`,
        {
          "Change Checks": () => run("parallax.openConfig", { project: key }),
        },
      )
    }
  })
}
