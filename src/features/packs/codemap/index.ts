import { setTimeout as sleep } from "node:timers/promises"
import { ParallaxError } from "../../../base/errors"
import { pathsOf } from "../../../base/lists"
import { openChangeOf } from "../../../core/journal/changes"
import { CodeToolArgs } from "../../../protocol/codemap"
import { type Pack, packTool } from "../pack"
import { CodeMap } from "./code-map"
import { describeDependents, filesInQuestion } from "./dependents"
import { describeIndex, describeNeighbours, entityLine } from "./wording"

const LISTED = 25
/** A preflight does not wait for the first index of a large project, which goes on without it. */
const PREFLIGHT_WAIT_MS = 15_000

const tool = packTool({
  description: "Code map of TS, JS and Python. query: find definitions. neighbours: importers, imports, inheritance.",
  args: CodeToolArgs,
  async run({ action, text, type, depth }, { workspace }) {
    const map = CodeMap.of(workspace)
    if (action === "index") return describeIndex(await map.index(), LISTED)
    if (!text) throw new ParallaxError("Give a name, a path or an id as text.", "INVALID_INPUT")
    if (action === "neighbours") return describeNeighbours(await map.neighbours(text, { depth }), LISTED)
    const found = await map.query(text, { type, limit: LISTED })
    return found.length > 0 ? ["Best first:", ...found.map(entityLine)].join("\n") : "Nothing has such a name."
  },
})

export default {
  tools: { parallax_code: tool },
  async atPreflight(workspace, { criteria, invariants, diagnosis = "", testChanges = [] }, session) {
    const map = await Promise.race([CodeMap.of(workspace).current(), sleep(PREFLIGHT_WAIT_MS, null, { ref: false })])
    if (!map) return "The code map is still being built. Ask parallax_code for what depends on these files."
    const touched = openChangeOf(await workspace.journal.read(), session)?.touched ?? []
    const rest = [diagnosis, invariants, ...testChanges.flatMap(({ path, reason }) => [path, reason])]
    const files = filesInQuestion(map.graph, workspace.root, { criteria, rest, touched: pathsOf(touched) })
    return describeDependents(map.graph, files, map.report)
  },
} satisfies Pack
