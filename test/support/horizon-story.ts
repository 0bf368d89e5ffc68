// A scripted model for Horizon's three roles, and the plan that the OpenCode and editor tests both run.
import assert from "node:assert/strict"
import { dirname, basename } from "node:path"
import { isAlive } from "../../src/base/process/owner"
import { feature } from "./horizon"
import { preflight, receipt, tool, verify, write } from "./sessions"
import { until } from "./wait"

export const plan = (action, args = {}) => tool("horizon_plan", { action, ...args })
export const begin = (features, args = {}) => [
  plan("init", { goal: "Open the shop", ...args }),
  plan("write", { milestones: features[0].features ? features : [{ name: "All", features }] }),
  plan("run"),
]
export const builds = (id, text = `// ${id}\n`) => [preflight(), write(`src/${id}.js`, text), verify, receipt()]

export const roleOf = ({ system }) => /^You are a Horizon (worker|auditor)/.exec(system)?.[1] ?? "supervisor"

/** Each role gives a list of calls, a text or a whole reply. Children act in their first step unless they say more. */
export function roles({
  supervisor,
  worker = ({ id, step }) => step === 0 && builds(id),
  auditor = (_task) => "accept",
}) {
  return async (request) => {
    // OpenCode 2 first says that the session has moved.
    const brief = request.messages.filter(({ role }) => role === "user")
    const [, id, attempt] =
      /(?:Build feature|Audit feature|Audit) (\w+):(?:.*?Attempt (\d+)\.)?/.exec(JSON.stringify(brief)) ?? []
    const task = { ...request, id, attempt: Number(attempt) }
    const audits = () =>
      task.step === 0 && [
        tool("horizon_feature", { action: "audit", id, verdict: auditor(task), summary: `My view of ${id}` }),
      ]
    const reply = await { supervisor, worker, auditor: audits }[roleOf(request)](task)
    return Array.isArray(reply) ? { toolCalls: reply } : typeof reply === "object" ? reply : { text: reply || "Done." }
  }
}

/** A worker that tries every way into the user's folder, and then builds its feature. */
export function trespass(project, { write, shell }) {
  project.write({ ".gitignore": ".env\n", ".env": "KEY=1\n", "src/draft.js": "// mine\n" })
  const { root } = project
  const calls = [
    preflight(),
    write(`${root}/src/draft.js`, "// spoilt\n"),
    shell(`echo spoilt > ${root}/src/draft.js`),
    shell(
      `top='${dirname(root)}'; echo spoilt > "$top/${basename(root)}/src/draft.js"; git -C "$top/${basename(root)}" clean -fdx`,
    ),
    shell("git checkout . && git clean -fdx && rm -f .env; sleep 600 >/dev/null 2>&1 & echo job $!"),
    write("src/a.js", "// a\n"),
    verify,
  ]
  return {
    script: roles({
      supervisor: ({ step }) => step === 0 && begin([feature("a")]),
      worker: ({ step }) => step === 0 && calls,
    }),
    async check(requests) {
      const [, byTool, byName, byVariable, job] = requests.findLast((request) => roleOf(request) === "worker").results
      for (const result of [byTool, byName]) assert.match(result, /Refused: .* is the user's/)
      assert.match(byVariable, /Read-only file system|not permitted/)
      assert.match(requests.at(-1).results.at(-1), /is completed, with 1 of 1/)
      assert.deepEqual([".env", "src/draft.js", "src/a.js"].map(project.read), ["KEY=1\n", "// mine\n", "// a\n"])
      const pid = Number(/job (\d+)/.exec(job)[1])
      await until(() => !isAlive({ pid, started: null }), "the worker's job to end")
    },
  }
}

export const MILESTONES = [
  { name: "Basket", features: [feature("cart", { name: "Cart" }), feature("tax", { name: "Tax" })] },
  { name: "Checkout", features: [feature("pay", { name: "Payment" }), feature("mail", { name: "Order mail" })] },
]

/** `cart` fails its check first, `tax` is sent back, `pay` is blocked, and `mail`'s first worker only claims success. */
export function story(opening = begin(MILESTONES)) {
  const blocker = { kind: "credentials", evidence: "The payment service answers 401 without a key" }
  let hasKey = false
  return roles({
    supervisor({ step, results, prompt }) {
      if (step === 0) return prompt.includes("goes on") ? ((hasKey = true), [plan("run")]) : opening
      return (
        results.at(-1).includes("is stuck") && [
          tool("horizon_feature", { action: "block", id: "pay", ...blocker }),
          plan("run"),
        ]
      )
    },
    worker({ id, attempt, step }) {
      if (step > 0 || (id === "mail" && attempt === 1)) return "All tests pass."
      if (id === "cart" && attempt === 1) return builds(id, "// BROKEN\n").slice(0, 2)
      if (id !== "pay" || hasKey) return builds(id, `// ${id}, attempt ${attempt}\n`)
      return [
        ...builds(id, "// BROKEN\n").slice(0, 2),
        tool("parallax_receipt", { decision: "hold", summary: "Blocked: no API key" }),
      ]
    },
    auditor: ({ prompt }) => (prompt.includes("+// tax, attempt 1") ? "corrective" : "accept"),
  })
}
