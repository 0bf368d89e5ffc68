// What the scripted model says. Everything that answers it is real.
import { setTimeout as sleep } from "node:timers/promises"

export const PROMPT = "Splitting $100.00 between three people loses a cent. Fix it."

const FILE = "src/split.js"
const BUG = "() => share)"
const FIRST_TRY = "(_, index) => (index === 0 ? share + (total % people) : share))"
const FIX = "(_, index) => (index < total % people ? share + 1 : share))"
const SHARE = "  const share ="
const REFUND = `  if (total < 0) {
    return splitBill(-total, people).map((share) => -share)
  }
`
const LAST_TEST = 'test("a bill needs someone to pay it"'
const REFUND_TEST = `test("a refund is split like a bill", () => {
  assert.deepEqual(splitBill(-10000, 3), [-3334, -3333, -3333])
})

`

const call = (text, name, args = {}) => ({ text, toolCalls: [{ name, args }] })
const edit = (text, oldString, newString, filePath = FILE) => call(text, "edit", { filePath, oldString, newString })

const REPLIES = [
  call("I am a scripted model. First I read the code.", "read", { filePath: FILE }),
  edit("The remainder is dropped. I will try an edit straight away, with no preflight.", BUG, FIRST_TRY),
  call("The gate wants to know what done means before any edit.", "parallax_preflight", {
    ambiguity: "low",
    criteria: "The shares add up to the bill, and npm test passes.",
    invariants: "Shares stay whole cents and differ by at most one. splitBill keeps its signature.",
  }),
  edit("Now the same edit: the first person pays the remainder.", BUG, FIRST_TRY),
  call("That looks right to me. Does the project's check agree?", "parallax_verify"),
  edit("No: one person can pay several cents more. I will spread the remainder instead.", FIRST_TRY, FIX),
  edit("A refund has a negative remainder, so it needs a case of its own.", SHARE, REFUND + SHARE),
  call("Checking again.", "parallax_verify"),
  call("Closing the change.", "parallax_receipt", {
    decision: "full",
    summary: "splitBill hands out the remaining cents one each, so the shares add up to the bill.",
  }),
  call("The check passed, but Parallax says that no test runs my refund line. I will add one.", "parallax_preflight", {
    ambiguity: "low",
    criteria: "A test fails if a refund is split wrongly.",
    invariants: "src/split.js and the existing tests stay as they are.",
  }),
  edit("A refund of $100.00 between three people.", LAST_TEST, REFUND_TEST + LAST_TEST, "test/split.test.js"),
  call("Checking with the new test.", "parallax_verify"),
  call("Closing this change too.", "parallax_receipt", { decision: "full", summary: "A test covers refunds." }),
  { text: "That was my whole script. The verdict is in the receipt." },
]
const AFTERWARDS = {
  text: "I am a scripted model with one script. For your own, run `npm start -- --model provider/id`.",
}

/** `pauseMs` gives a viewer time to see each state. */
export function demoScript(pauseMs) {
  const replies = [...REPLIES]
  return async ({ signal }) => {
    await sleep(pauseMs, undefined, { signal })
    return replies.shift() ?? AFTERWARDS
  }
}
