// Imports what parallax-opencode 0.7.4 and 1.0 left behind, on first use. Only this folder knows their files.
import { once } from "es-toolkit"
import { some } from "../../base/words"
import type { Workspace } from "../../core/journal/workspace"
import type { Imported } from "../../core/store/imported"
import { Collection } from "./collection"
import { OldPlans } from "./plans"
import { bytesOf10, ledger07, oldLine, receiptOf10, receiptsOf07 } from "./receipts"
import { horizonSettings, oldAutonomy } from "./settings"
import { scoresOf, tracesOf } from "./traces"

const FILES_NAMED = 20

export function importInto(workspace: Workspace): Imported {
  const { paths } = workspace
  const receipts = new Collection(workspace, receiptsOf07(paths))
  const ledger = new Collection(workspace, bytesOf10(paths))
  const traces = new Collection(workspace, tracesOf(workspace))
  const scores = new Collection(workspace, scoresOf(paths))
  const settings = new Collection(workspace, horizonSettings(paths))
  const plans = new OldPlans(workspace, settings)

  return {
    ledgers: [ledger07(paths)],

    async notices() {
      const collections = [receipts, traces, scores, settings, plans.imported]
      const files = (await Promise.all(collections.map((one) => one.unreadable()))).flat()
      if (files.length === 0) return []
      return [
        `Could not read all of ${some(files, FILES_NAMED)}, from parallax-opencode. ` +
          "The rest was imported, and stays if you delete the old files.",
      ]
    },

    async oldLineReader() {
      const [oldBytes = 0] = await ledger.all()
      const sessions = once(async () => {
        const all = await traces.all()
        return new Set(all.filter(({ version }) => version === "1.0").map(({ session }) => session))
      })
      return async (line) => {
        const receipt = receiptOf10(line)
        // 1.0 may have been used again since. A line after ours counts as its own only if it knows that session.
        const isOld = receipt && (line.offset < oldBytes || (await sessions()).has(receipt.session))
        return isOld ? oldLine(line.offset, receipt) : undefined
      }
    },

    async *receipts(before = 0) {
      let offset = 0
      for await (const receipt of receipts.items()) {
        offset--
        if (offset < before) yield oldLine(offset, receipt)
      }
    },

    traces: (limit) => traces.all(limit),
    scores: () => scores.all(),
    plans: () => plans.all(),
    takeUp: (id) => plans.takeUp(id),
    autonomy: (config) => oldAutonomy(settings, config),
  }
}
