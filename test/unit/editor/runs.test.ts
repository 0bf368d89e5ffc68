import assert from "node:assert/strict"
import { horizonContent, planProgress } from "../../../src/editor/horizon/content"
import { protocolContent } from "../../../src/editor/protocol-tree/content"
import { allRows } from "../../../src/editor/tree/row"
import { NO_SCRUTINY, NO_SPEND, Plan } from "../../../src/protocol/horizon"
import { NOW, textOf, view } from "./fixtures"

const attempt = (fields = {}) => ({ ...NO_SCRUTINY, workers: ["ses_1"], failure: null, spent: NO_SPEND, ...fields })
const checked = (verdict) => ({ evidence: { result: verdict === "pass" ? "good" : "bad", receipt: { verdict } } })

const feature = (name, status, fields = {}) => ({
  ...{ id: name, name, status, milestone: "m1", criteria: "It works" },
  ...{ attempts: [], edits: [], blocker: null, reason: null, dependsOn: [] },
  ...fields,
})

function planView(features, { autonomy = "full", origin = undefined, pause = null, ...fields } = {}) {
  const setup = { id: "p1", goal: "Open the shop", autonomy }
  const ending = ["completed", "abandoned"].includes(fields.status) && { [`${fields.status}At`]: "2027-01-01" }
  const plan = {
    ...Plan.parse({}),
    ...ending,
    setup,
    origin,
    pause,
    features,
    milestones: [{ id: "m1", name: "Selling" }],
  }
  const done = features.filter(({ status }) => status === "completed").length
  const standing = { status: "running", detail: "At work", needsPerson: false, awaitingApproval: [] }
  const isRunning = (fields.status ?? "running") === "running"
  return { plan, done, total: features.length, budget: "", isRunning, activities: {}, ...standing, ...fields }
}

const folder = (...runs) => [{ key: "k", name: "n", runs, error: null }]
const rowsOf = (shown) => allRows(horizonContent(folder(shown)).rows)
const rowOf = (shown, label) => rowsOf(shown).find((row) => row.label === label)

describe("the Horizon view", () => {
  it("says how each attempt ended", () => {
    for (const [fields, text] of [
      [{ ...checked("fail"), failure: "It broke" }, "check: fail"],
      [{ ...checked("pass"), audit: { verdict: "corrective" } }, "check: pass · audit: sent back"],
      [{ failure: "The worker changed nothing" }, "The worker changed nothing"],
    ]) {
      const shown = planView([feature("Cart", "completed", { attempts: [attempt(fields), attempt()] })])
      assert.equal(rowOf(shown, "Cart").description, "completed · 2 attempts")
      assert.equal(rowOf(shown, "Attempt 1").description, text)
    }
  })

  it("says why a feature waits", () => {
    const blocked = feature("Cart", "blocked", { blocker: { kind: "credentials", evidence: "No key" } })
    for (const [shown, text] of [
      [planView([blocked]), "blocked · No key"],
      [
        planView([feature("Cart", "pending")], { autonomy: "supervised", awaitingApproval: ["Cart"] }),
        "needs approval",
      ],
      [planView([feature("Cart", "review")], { activities: { Cart: "in audit" } }), "in audit"],
      [planView([feature("Cart", "pending", { dependsOn: ["Tax"] }), feature("Tax", "pending")]), "after Tax"],
      [planView([feature("Cart", "review")], { status: "paused" }), "paused"],
    ])
      assert.equal(rowOf(shown, "Cart").description, text)
  })

  it("shows no spinner while a worker waits for a permission", () => {
    const shown = planView([feature("Cart", "running")], { activities: { Cart: "needs your permission" } })
    assert.deepEqual([rowsOf(shown)[0].icon.id, rowOf(shown, "Cart").icon.id], ["watch", "watch"])
  })

  it("offers Resume only where it would help", () => {
    for (const [fields, context] of [
      [{}, "plan open pausable"],
      [{ status: "paused" }, "plan open resumable editable"],
      [{ status: "paused", needsPerson: true, pause: { kind: "budget" } }, "plan open resumable editable"],
      [{ status: "paused", needsPerson: true, awaitingApproval: ["Cart"] }, "plan open approvable editable"],
      [{ status: "blocked", needsPerson: true }, "plan open editable"],
      [{ status: "completed" }, "plan"],
      [{ status: "abandoned" }, "plan"],
    ])
      assert.equal(rowsOf(planView([], fields))[0].context, context)
  })

  it("puts an unfinished plan in the status bar, and no finished one", () => {
    const features = [feature("Cart", "completed"), feature("Tax", "pending")]
    const textFor = (...runs) => planProgress(folder(...runs))?.text.replace(/^\S+ /, "")
    assert.equal(textFor(planView([], { status: "planning" })), "Horizon planning")
    assert.equal(textFor(planView(features, { status: "blocked" })), "Horizon 1/2 blocked")
    assert.equal(textFor(planView([], { status: "completed" }), planView(features)), "Horizon 1/2")
    assert.equal(textFor(planView(features, { status: "completed" })), undefined)
  })

  it("marks an old plan as history, and keeps it out of the status bar", () => {
    const origin = { takenUp: false, settings: {}, completed: [] }
    const old = planView([feature("Cart", "completed")], { status: "paused", origin })
    assert.equal(textOf(rowsOf(old)[0]), "Paused · 1/1 history · Open the shop")
    assert.equal(planProgress(folder(old)), null)
  })
})

describe("a task in the Protocol view", () => {
  const stages = [{ id: "receipt", title: "Final receipt", status: "done", note: "Verified · 2 files" }]
  const done = {
    id: "t1",
    outcome: "Mend add",
    status: "done",
    headline: "Done",
    stages,
    reviews: [],
    commitMessage: "Fix add\n\nWhy.",
  }
  const contentOf = (task, fields = {}) => protocolContent([view({ task: { ...done, ...task }, ...fields })], NOW)
  const texts = (...args) => allRows(contentOf(...args).rows).map(textOf)

  it("shows its stages and the subject of its commit message", () => {
    assert.deepEqual(texts({ receipt: { change: "c1" } }).slice(0, 3), [
      "Task: Done Mend add",
      "Final receipt Verified · 2 files",
      "Commit message Fix add",
    ])
  })

  it("withdraws its receipt while a file event is unanswered", () =>
    assert.equal(texts({ receipt: { change: "c1" } }, { inDoubt: true })[1], "Final receipt comparing"))

  it("leaves once later work has followed it", () =>
    assert.doesNotMatch(texts({ receipt: { change: "earlier" } }).join(), /Task/))

  it("counts as a decision while its plan waits", () =>
    assert.equal(contentOf({ status: "approval", waiting: { kind: "approval" } }).badge.value, 1))
})
