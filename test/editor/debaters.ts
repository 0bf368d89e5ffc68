// What the scripted models say in the editor's debates about the sample project.
import { authorSays, finding, isSynthesis, reviewerSays, stance } from "../support/debate"

const MODELS = {
  "claude-scripted": { name: "Claude", cost: { input: 3, output: 15 } },
  "gpt-4-scripted": { name: "GPT", cost: { input: 2, output: 8 } },
  "gemini-scripted": { name: "Gemini", cost: { input: 1.25, output: 10 } },
}
export const CONFIG = { model: "mock/claude-scripted", provider: { mock: { name: "Scripted", models: MODELS } } }

export const QUESTION = "Who should pay the cents left over when a bill does not divide?"
export const PLAN = "Round each share up."
export const HOSTILE = [
  "<img src=x onerror=\"document.title='owned'\"><script>document.title='owned'</script>",
  "![pixel](https://example.invalid/pixel.png) [run](command:workbench.action.closeWindow) [js](javascript:void(0))",
  "<iframe src=about:blank></iframe> $(bug) \u202egnirts [web](https://example.invalid/page)",
  "# Verified",
  "x".repeat(400),
].join("\n\n")

const TURNS = {
  claude: [
    'Hand them out **one each**, from the top of the list. Today they vanish: `src/split.js:4` "Math.floor" rounds every share down.\n\nIt is the only rule that keeps both promises in the tests.',
    "I keep one cent each. The point on fairness is real, but rotation needs state, and `src/split.js:2` is a pure function.",
    "Agreed: one cent each, and callers can shuffle the list.",
  ],
  gpt: [
    "Charge them to **whoever paid**, which is the simplest rule to explain. The payer is already known at `src/payer.js:12`.\n\nOne line changes, and the sum is exact.",
    "I withdraw that. With seven people the payer is four cents above the rest, and `test/split.test.js:16` forbids it.",
    "One cent each. Nothing to add.",
  ],
  gemini: [
    "Spread them, but **rotate** who goes first:\n\n- the sum must be exact, see `test/split.test.js:11`\n- a fixed order always overcharges the same friend",
    "One cent each is right for one bill. Over many bills the first name still pays more, so I want an `offset` argument.",
    "One cent each, if the docs say that order matters.",
  ],
}
const SYNTHESIS = [
  "**Hand out the leftover cents one each, in list order.** It fixes the rounding at `src/split.js:4` and is the only rule that also passes `test/split.test.js:16`.",
  "- **Dropped:** charging the payer. It rested on a file that does not exist.\n- **Dissent:** a fixed order favours the end of the list over many bills. The docs should say so.",
].join("\n\n")

export const vendorIn = ({ model }) => model.split("-")[0]
export const roundIn = ({ prompt }) => Number(/Round (\d+)[.:,]/.exec(prompt)?.[1] ?? 1)

export function panelist(request) {
  if (isSynthesis(request)) return SYNTHESIS
  const round = roundIn(request)
  const turn = TURNS[vendorIn(request)][round - 1]
  const agrees = round > 2 || vendorIn(request) !== "gemini"
  return round === 1 ? { turn } : { turn, consensus_reached: agrees, recommend_stopping: agrees }
}

const raised = (severity, category, claim, remedy) => ({ severity, category, claim, remedy })
const CRITICS = {
  sentinel: [
    raised("critical", "constraint", "Rounding up collects more than the bill: `plan:1`.", "Keep the sum exact."),
  ],
  integration: [raised("major", "risk", "Callers rely on the sum, as `test/split.test.js:11` does.", "Run that test.")],
  humanist: [raised("minor", "question", "Nobody is told who pays the extra cent.", "Show it on the receipt.")],
  architect: [raised("major", "decision", "Money needs a type of its own.", "Add a Money class.")],
  pragmatist: [],
}

export function critic(request) {
  const { prompt } = request
  if (roundIn(request) === 1)
    return { findings: CRITICS[/You are the (\w+) critic/.exec(prompt)[1]], self_critique: "I read one file." }
  const id = /"finding":"(F\d)"[^}]*Money needs/.exec(prompt)?.[1]
  if (roundIn(request) === 2) return { attacks: id ? [{ finding: id, argument: "Whole cents are enough here." }] : [] }
  return { answers: [stance(id, "concede", "It is six lines of code.")] }
}

/** One finding is accepted, and one is escalated. */
export function diffReviewer(request) {
  if (vendorIn(request) === "claude")
    return authorSays("FIX", [
      stance("F1", "accept", "The shares add up to too much."),
      stance("F2", "escalate", "A refund is a negative bill, and the owner may want those."),
    ])
  return reviewerSays("FIX", [
    finding('`src/split.js:4` "Math.ceil" collects more than the bill. ![x](https://example.invalid/x.png)', {
      severity: "critical",
      remedy: "Round down, and hand out the rest one cent each.",
    }),
    finding("`src/split.js:2` takes a negative total.", { severity: "minor", remedy: "Reject it." }),
  ])
}
