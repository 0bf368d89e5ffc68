/** Models run the tests themselves and then verify. With a slow suite, that is paying twice. */
import { splitShell } from "../../base/shell-line"
import { duration } from "../../base/words"
import { type Check, commandLine } from "../../protocol/checks"
import { toolchainOf } from "../../toolchains"
import { look } from "../change/look"
import { Pace } from "../evidence/pace"
import { lastChangeOf } from "../journal/changes"
import type { Workspace } from "../journal/workspace"
import { markerOf } from "../trace/receipt-words"
import { planJob } from "./plan"

const MAY_RUN_TESTS = /test|spec|check|verify/
const ONLY_SHORTENS = /^(head|tail|cat)$/
const ANYWAY = "If you need its own output, give the same command again."

/** The last command that was turned away. It is only advice, so another engine need not know of it. */
const turnedAway = new WeakMap<Workspace, string>()

/** The one program that the line runs from the root. */
function programIn(line: string, root: string) {
  const [first, ...rest] = splitShell(line)
  const entersRoot = first?.words[0] === "cd" && [root, "."].includes(first.words[1] ?? "")
  const [command, ...after] = entersRoot || !first ? rest : [first, ...rest]
  const isPlain = command && Object.keys(command.env).length === 0
  return isPlain && after.every(({ words }) => ONLY_SHORTENS.test(words[0] ?? "")) ? command.words.join(" ") : null
}

const runsAllOf = (typed: string, check: Check) =>
  check.runsTests &&
  check.dir === "." &&
  (typed === commandLine(check) || toolchainOf(check)?.run?.isTypedAs?.(typed, check) === true)

/** What to tell the agent in place of running its command. Null to let it run. */
export async function adviceInsteadOf(workspace: Workspace, session: string, line: string) {
  const typed = MAY_RUN_TESTS.test(line) && programIn(line, workspace.root)
  if (!typed) return null
  const draft = await workspace.journal.preview()
  const { seen, judge, present } = await look(workspace, draft)
  const change = lastChangeOf(draft.state, session)
  if (!change || !present.config) return null
  const { state, receipt } = judge(change)
  const occasion = `${session} ${seen.tree} ${state}`
  if (turnedAway.get(workspace) === occasion) return null
  if (state !== "verified" && (state !== "unverified" || change.closing)) return null

  const { plan, config } = await planJob(workspace, draft.state, change, seen)
  const check = plan.checks.find((one) => runsAllOf(typed, one))
  const pace = new Pace({ root: workspace.root, cacheDir: workspace.paths.evidenceCache, config })
  if (!check || !(await pace.isSlow(check))) return null
  turnedAway.set(workspace, occasion)
  return state === "verified" && receipt
    ? `Not run: it has passed on these very files (${markerOf(receipt)}). ${ANYWAY}`
    : `Not run: call parallax_verify, which runs these tests and shows what fails. They take ${duration((await pace.usualMs(check)) ?? 0)}, and your own run would not count. ${ANYWAY}`
}
