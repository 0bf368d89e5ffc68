// What the driver does is the same in every kind of run. A new kind adds a row to KINDS.
import assert from "node:assert/strict"
import { randomUUID } from "node:crypto"
import { CANCELLED, classify } from "../../src/runs/failures"
import { describeGoal } from "../../src/runs/goal/goals"
import { CLAUDE, connected, GPT, PER_MINUTE_LIMIT } from "../support/debate"
import { untilCancelled } from "../support/fake-host"
import { feature } from "../support/horizon"
import { openRuns, SESSION } from "../support/runs"

const newest = async (records) => (await records.list())[0]

async function obey({ runs }, order) {
  const { text } = await runs.tasks.obey(order, SESSION)
  await runs.tasks.settled()
  return text
}

/**
 * `go` runs it until it rests, and gives what the user is then told. `start`, `resume` and `stop` are a person's acts.
 * `waiting` makes it need a person, and `spending` makes its first agent one that is on a budget.
 */
const KINDS = {
  debate: {
    start: ({ runs }) =>
      runs.debates.start({ kind: "panel", topic: "Tabs?" }, { session: SESSION, request: randomUUID() }),
    go: async ({ runs, engine }) => runs.debates.run({ id: (await newest(engine.debates)).id, session: SESSION }),
    async resume({ engine }) {
      const { id, question } = await newest(engine.debates)
      if (question) await engine.debates.answer(id, question.id, question.choices[0].id)
    },
    stop: async ({ engine }) => engine.debates.cancel((await newest(engine.debates)).id),
    done: /The synthesis/,
    waiting: {
      files: { ".parallax/debate.yaml": null },
      host: { connected: connected([`mock/${CLAUDE}`, `other/${GPT}`]) },
      says: /Send this project's code to mock, other\?/,
    },
  },
  plan: {
    async start({ tool }) {
      await tool("horizonPlan", { action: "init", goal: "A shop" })
      await tool("horizonPlan", { action: "write", milestones: [{ name: "All", features: [feature("a")] }] })
    },
    go: ({ runs }) => runs.supervisors.run(undefined, { session: SESSION }).catch(({ message }) => message),
    async resume({ engine }) {
      const { plan, awaitingApproval } = await newest(engine.horizon)
      await engine.horizon[awaitingApproval.length > 0 ? "approve" : "resume"](plan.setup.id)
    },
    stop: async ({ engine }) => engine.horizon.pause((await newest(engine.horizon)).plan.setup.id),
    done: /is completed, with 1 of 1/,
    waiting: { config: { horizon: { autonomy: "supervised" } }, says: /approve Feature a/ },
  },
  task: {
    host: { isSingleRun: true },
    start: ({ engine }, order = { noPlan: true }) => engine.tasks.order({ type: "start", outcome: "Add a", ...order }),
    // The order that takes a task up also lifts its pause, so one that a person has not resumed is only looked at.
    async go(rig) {
      const { status, detail } = await rig.engine.tasks.view()
      return status === "paused" ? detail : obey(rig, { type: "resume" })
    },
    async resume({ engine }) {
      const { status } = await engine.tasks.view()
      const question = (await newest(engine.debates))?.question
      if (question) await KINDS.debate.resume({ engine })
      await engine.tasks.order({ type: status === "approval" ? "approve" : "resume" })
    },
    stop: ({ engine }) => engine.tasks.order({ type: "pause" }),
    done: /Done\. Verified/,
    waiting: { order: {}, says: /Waiting for approval/ },
    // Its own turns are few, so only its reviews have a budget.
    spending: { order: { noPlan: true, full: true }, agent: "parallax-debater" },
  },
  goal: {
    start: ({ engine }) => engine.goals.create(SESSION, "Add a", { continues: true }),
    async go({ runs, engine, say }) {
      await say()
      await runs.goals.settled()
      return describeGoal(await engine.goals.get())
    },
    resume: async ({ engine }) => engine.goals.update((await engine.goals.get()).id, { continues: true }, "person"),
    stop: async ({ engine }) => engine.goals.update((await engine.goals.get()).id, { continues: false }, "person"),
    done: /Goal, done/,
    waiting: {
      begin: async ({ engine }) => engine.goals.update((await engine.goals.get()).id, { status: "blocked" }, "agent"),
      says: /says that it is blocked/,
    },
  },
}

for (const [name, kind] of Object.entries(KINDS))
  describe(`the driver, in a ${name}`, function () {
    this.timeout(60_000)

    /** `first` plays the first agent that the run prompts. */
    async function start(first, { order = undefined, agent = undefined, ...options } = {}) {
      let victim
      function stepIn(call) {
        if (victim || (agent && call.agent !== agent)) return undefined
        victim = call
        return first(call, rig)
      }
      const rig = await openRuns({ ...options, host: { ...kind.host, ...options.host }, stepIn })
      await kind.start(rig, order)
      const prompts = () => rig.host.calls.filter(({ text }) => text !== "Hello").length
      return { ...rig, prompts, wasCancelled: () => victim.signal.aborted }
    }

    async function finishesOnceResumed(rig) {
      await kind.resume(rig)
      assert.match(await kind.go(rig), kind.done)
    }

    it("pauses at a rejected permission, even if the agent would go on", async () => {
      const rig = await start((call) =>
        call
          .askPermission()(false)
          .then(() => untilCancelled(call)),
      )
      assert.match(await kind.go(rig), /The user rejected a permission/)
      assert.ok(rig.wasCancelled())
      await finishesOnceResumed(rig)
    })

    it("waits out a limit by the minute, in the host's own retries and after them", async () => {
      const failure = classify({ status: 429, message: PER_MINUTE_LIMIT })
      const rig = await start(async ({ emit }) => {
        for (let attempt = 1; attempt <= 6; attempt++) await emit({ type: "retry", attempt, at: Date.now(), failure })
        return failure
      })
      assert.match(await kind.go(rig), kind.done)
      assert.ok(!rig.wasCancelled())
    })

    it("sits out no retry for an empty quota", async () => {
      const failure = classify({ status: 429, message: "You exceeded your current quota" })
      const rig = await start(async (call) => {
        await call.emit({ type: "retry", attempt: 1, at: Date.now(), failure })
        return untilCancelled(call)
      })
      assert.match(await kind.go(rig), /You exceeded your current quota/)
    })

    it("makes no model call past its budget", async () => {
      let spent = 0
      async function spend(call) {
        while (!call.signal.aborted) {
          spent++
          await call.step({ tokens: 1, cost: 1 })
          await Promise.race([call.emit({ type: "before-step" }), untilCancelled(call)])
        }
        return CANCELLED
      }
      const config = { debateMaxCost: 2, horizon: { planBudget: { cost: 2 } } }
      const rig = await start(spend, { config, ...kind.spending })
      assert.match(await kind.go(rig), /budget of \$2\.00|The cap is \$2\.00/)
      assert.equal(spent, 2)
    })

    it("pauses at a cancel in an agent's session", async () => {
      const rig = await start(() => CANCELLED)
      assert.match(await kind.go(rig), /The user cancelled it/)
    })

    it("cancels its agent when a person stops it from elsewhere", async () => {
      const rig = await start((call, running) => kind.stop(running).then(() => untilCancelled(call)))
      assert.doesNotMatch(await kind.go(rig), kind.done)
      assert.ok(rig.wasCancelled())
    })

    it("prompts nobody while it waits for a person, and goes on when they have acted", async () => {
      const { says, begin, ...options } = kind.waiting
      const rig = await start(() => undefined, options)
      await begin?.(rig)
      assert.match(await kind.go(rig), says)
      const prompts = rig.prompts()
      assert.match(await kind.go(rig), says)
      assert.equal(rig.prompts(), prompts)
      await finishesOnceResumed(rig)
    })
  })
