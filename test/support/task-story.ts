// What the scripted models say in a task of the guided flow: `add` is mended, and the review sends one fix back.
import { adder, FIXED, quickConfig } from "./adder"
import { authorSays, finding, reviewerSays, stance } from "./debate"
import { preflight, tool, verify, write } from "./sessions"

export const OUTCOME = "Make add add, with docs and a review"
export const PLAN = "# Plan\n\n1. Use + in src/add.js.\n2. The test `adds` proves it.\n3. README.md calls it broken."
export const GUARDED = `exports.add = (a, b) => {
  if (typeof a !== "number" || typeof b !== "number") throw new TypeError("add takes numbers")
  return a + b
}
`
export const README = "# adder\n\n`add(a, b)` gives the sum.\n"
const DECISION = { action: "store", kind: "decision", text: "add takes two numbers and no more" }
export const taskProject = (files = {}, settings = {}) =>
  adder({ "README.md": "# adder\n\n`add` is broken.\n", ...quickConfig(settings), ...files })

export const withMessage = (subject) => `Done.\n\n\`\`\`commit\n${subject}\n\nIt subtracted.\n\`\`\``

export function reviewReply(prompt) {
  const isSound = prompt.includes("TypeError") || !prompt.includes("The diff.")
  if (prompt.startsWith("You are the Author"))
    return isSound ? authorSays("PASS") : authorSays("FIX", [stance("F1", "accept")])
  const raised = finding("`src/add.js:1` joins two strings.", { remedy: "Refuse what is not a number." })
  return isSound ? reviewerSays("PASS") : reviewerSays("FIX", [raised])
}

const JOBS = {
  plan: "reply with a short plan",
  build: "Build it now",
  document: "for what that outdates",
  fix: "that this review asks for",
  message: "content is final|Reply with a commit message",
  review: "^You are the (Author|Reviewer)",
}
export const jobOf = ({ prompt }) => Object.keys(JOBS).find((job) => new RegExp(JOBS[job]).test(prompt)) ?? "other"

/** A model script. Each job has a list of replies, one for each step of its turn. */
export function taskStory(overrides = {}) {
  const replies = {
    plan: [PLAN],
    build: [[preflight(), write("src/add.js", FIXED), verify], withMessage("Fix add")],
    document: [[write("README.md", README), tool("parallax_memory", DECISION)], withMessage("Fix add")],
    fix: [[write("src/add.js", GUARDED), verify], withMessage("Make add add numbers")],
    message: [withMessage("Describe the work")],
    review: [({ prompt }) => JSON.stringify(reviewReply(prompt))],
    other: [],
    ...overrides,
  }
  return async (request) => {
    const next = replies[jobOf(request)][request.step] ?? "Noted."
    const reply = typeof next === "function" ? await next(request) : next
    return Array.isArray(reply) ? { toolCalls: reply } : typeof reply === "string" ? { text: reply } : reply
  }
}
