// What the scripted model says. Everything that answers it is real.
import { setTimeout as sleep } from "node:timers/promises"

export const PROMPT = "Splitting $100.00 between three people loses a cent. Fix it."

const FILE = "src/split.js"
const BUG = "() => share)"
const FIRST_TRY = "(_, index) => (index === 0 ? share + (total % people) : share))"
const FIX = "(_, index) => (index < total % people ? share + 1 : share))"

const call = (text, name, args = {}) => ({ text, toolCalls: [{ name, args }] })
const edit = (text, oldString, newString) => call(text, "edit", { filePath: FILE, oldString, newString })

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
  call("Checking again.", "parallax_verify"),
  call("Closing the change.", "parallax_receipt", {
    decision: "full",
    summary: "splitBill hands out the remaining cents one each, so the shares add up to the bill.",
  }),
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
