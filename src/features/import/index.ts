import { findNodeAtLocation, parseTree } from "jsonc-parser"
import type { Workspace } from "../../core/journal/workspace"
import type { Imported } from "../../core/store/imported"
import { horizonConfig07 } from "./horizon-config"
import { OldPlans } from "./plans"
import { ledger07, linesOf07, oldLineReader } from "./receipts"
import { History } from "./traces"

export function importInto(workspace: Workspace): Imported {
  const { paths } = workspace
  const history = new History(workspace)
  const plans = new OldPlans(workspace)
  return {
    ledgers: [ledger07(paths.state)],
    notices: () => Promise.resolve([]),
    oldLineReader: () => oldLineReader(paths),
    receipts: (before) => linesOf07(paths.state, before),
    traces: () => history.traces(),
    scores: () => history.scores(),
    plans: () => plans.all(),
    takeUp: (id) => plans.takeUp(id),
    async autonomy(config) {
      const tree = parseTree(config ?? "")
      if (tree && findNodeAtLocation(tree, ["horizon", "autonomy"])) return undefined
      return (await horizonConfig07(paths.home)).autonomyLevel
    },
  }
}
