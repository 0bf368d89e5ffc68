import assert from "node:assert/strict"
import { createHash } from "node:crypto"
import { parseDebateCommand } from "../../src/runs/debate/options"
import { parallax } from "../support/cli"
import {
  authorSays,
  CLAUDE,
  conductor,
  connected,
  failing,
  finding,
  GPT,
  reviewerSays,
  setFile,
  stance,
} from "../support/debate"
import { startWork } from "../support/engine"

async function open(files = {}, options = {}) {
  const work = await startWork({ "a.js": "let a = 1\n", ...setFile(), ...files })
  return { ...work, ...conductor(work.engine, options) }
}

const PLAN = { kind: "plan", topic: "# Make a two\n\nSet a to 2." }
const DIFF = { kind: "diff", topic: "" }
const inTurn =
  (...replies) =>
  () =>
    replies.shift()
const pass = ({ member }) => (member === "reviewer" ? reviewerSays("PASS") : authorSays("PASS"))
const fates = ({ findings }) => findings.map(({ fate }) => fate)

describe("Hyperplan", function () {
  this.timeout(60_000)

  it("skips a simple plan without a call", async () => {
    const { debate, calls } = await open()
    assert.deepEqual([(await debate({ kind: "hyperplan", topic: "Fix a typo" }, pass)).status, calls], ["skipped", []])
  })

  it("runs the check that a critic asks for with the user's permission, and stops if that is refused", async () => {
    const rules = [{ pattern: "*", action: "ask" }]
    const { start, run, calls } = await open({ "package.json": { scripts: { test: "node a.js" } } }, { rules })
    const id = await start({ kind: "hyperplan", topic: "Drop the users table" })
    function critic({ prompt, round }) {
      const findings = [finding('No backup: plan:1 "Drop" [run check]', { category: "risk" })]
      if (round === 1) return { findings, self_critique: "None" }
      if (round === 3) return { answers: [stance("F1", "concede")] }
      return { attacks: prompt.includes('"F1"') ? [{ finding: "F1", argument: "The same as F2" }] : [] }
    }
    const answering = (isAllowed) => run(id, critic, { caller: { askToRun: async () => isAllowed } })
    assert.match((await answering(false)).text, /was interrupted.*Permission to run `npm.*` was refused/)
    const { text } = await answering(true)
    assert.match(
      text,
      /Confidence: 92\/100[^]*### Risks\s+- \*\*major\*\* \(F2\): No backup.*raised by \w+; unchallenged/,
    )
    assert.equal(calls.length, 5)
    assert.match(calls[2].prompt, /Receipt \w+: pass, npm/)
  })

  it("counts only what survives the attack and the defence", async () => {
    const { debate } = await open({ "plan.md": "Fix a typo" })
    const raised = [
      finding("Conceded", { severity: "critical", category: "risk" }),
      finding("Refined", { severity: "critical", category: "constraint" }),
      finding("Defended a.js:1", { category: "decision" }),
      finding("Left alone", { severity: "critical", category: "question" }),
      finding("False a.js:9", { severity: "critical", category: "risk" }),
    ]
    const refined = { ...stance("F2", "refine"), claim: "Narrower", severity: "minor" }
    const view = await debate({ kind: "hyperplan", topic: "plan.md", force: true }, ({ round, member, prompt }) => {
      if (round === 1) return { findings: member === "sentinel" ? raised : [], self_critique: "None" }
      if (round === 3) return { answers: [stance("F1", "concede"), refined, stance("F3", "defend")] }
      assert.doesNotMatch(prompt, /sentinel|False/)
      return {
        attacks: member === "architect" ? ["F1", "F2", "F3"].map((id) => ({ finding: id, argument: "No" })) : [],
      }
    })
    assert.deepEqual([view.topic, view.members.length], ["Fix a typo", 5])
    assert.deepEqual(fates(view), ["conceded", "refined", "defended", "unchallenged", "struck"])
    const { confidence, constraints, decisions, risks, questions } = view.result
    assert.deepEqual([confidence, decisions.length, risks.length, questions.length], [100 - 3 - 8 - 15, 1, 0, 1])
    assert.deepEqual(constraints, [
      {
        finding: "F2",
        text: "Narrower → Mend it",
        severity: "minor",
        provenance: "raised by sentinel; attacked by architect; refined",
      },
    ])
  })
})

describe("cross-model review", function () {
  this.timeout(60_000)

  it("freezes a converged plan with its amendments and record, and holds it to its hash", async () => {
    const { debate, project, engine, agent } = await open()
    const { result, plan, ...view } = await debate(
      PLAN,
      inTurn(
        reviewerSays("FIX", [finding('No test: plan:3 "Set a"'), finding("It is const: a.js:1"), finding("Uncited")]),
        authorSays("PASS", [stance("F1", "accept")]),
        authorSays("PASS", [stance("F1", "accept"), stance("F2", "refute", 'a.js:1 "let a"')]),
        reviewerSays("PASS", [], [stance("F2", "withdraw")]),
        authorSays("PASS"),
      ),
    )
    assert.deepEqual([result.verdict, fates(view)], ["PASS", ["accepted", "conceded", "struck"]])
    assert.match(view.problems[0].text, /no answer to F2/)
    const text = project.read(plan.path)
    assert.equal(createHash("sha256").update(text).digest("hex"), plan.hash)
    assert.match(text, /Set a to 2[^]*## Amendments[^]*No test[^]*## Debate record[^]*2 of 4[^]*FULL/)
    assert.notEqual((await debate(PLAN, pass)).plan.path, plan.path)

    const bind = (session) => engine.agents.bindImplementer({ session, prompt: plan.path })
    assert.match((await bind("ses_b")).plan, /Set a to 2/)
    await agent.shell({ [plan.path]: text.replace("to 2", "to 3"), "a.js": "let a = 3\n" })
    await assert.rejects(bind("ses_c"), /changed since it was frozen/)
    await assert.rejects(debate({ ...DIFF, topic: plan.path }, pass), /changed since it was frozen/)
  })

  it("shows both positions after four contested rounds, whatever the session says", async () => {
    const { debate, calls } = await open()
    const view = await debate(PLAN, ({ member, round }) => {
      if (member === "author")
        return authorSays("PASS", [stance("F1", "refute", round < 4 ? "Trust me" : "Fine: a.js:1")])
      return round === 1
        ? reviewerSays("FIX", [finding("Bad a.js:1")])
        : reviewerSays("FIX", [], [stance("F1", "maintain", "Still bad")])
    })
    assert.deepEqual(
      [view.result.verdict, view.plan, calls.length, calls.at(-1).member],
      ["ESCALATE", null, 8, "author"],
    )
    assert.match(view.text, /Reviewer: Still bad\s+- Session: Fine/)
    for (const { prompt } of calls) assert.doesNotMatch(prompt, /Trust me/)
  })

  it("goes on for as many rounds as were asked for", async () => {
    const { debate, start } = await open()
    const view = await debate(parseDebateCommand("plan", "--rounds 6 Set a to 2", []), ({ member, round }) => {
      if (member === "author") return authorSays("PASS", [stance("F1", "refute", "Fine: a.js:1")])
      return round === 1
        ? reviewerSays("FIX", [finding("Bad a.js:1")])
        : reviewerSays("FIX", [], [stance("F1", "maintain")])
    })
    assert.equal(view.stopReason, "Deadlock after 6 contested rounds")
    await assert.rejects(start({ kind: "hyperplan", rounds: 8 }), /always has 3 rounds/)
  })

  it("freezes an escalated plan once a person has ruled on each point, with the remedies that they upheld", async () => {
    const { debate, engine, project } = await open()
    const { id } = await debate(
      PLAN,
      inTurn(
        reviewerSays("FIX", [finding("Upheld a.js:1"), finding("Overruled a.js:1")]),
        authorSays("ESCALATE", [stance("F1", "escalate"), stance("F2", "escalate")]),
      ),
    )
    const rule = (point, side) => engine.debates.rule(id, point, side).then(() => engine.debates.get(id))
    await assert.rejects(rule("F3", "author"), /Name one of F1, F2/)
    assert.equal((await rule("f1", "reviewer")).plan, null)
    await assert.rejects(rule("F1", "author"), /sided with the reviewer/)
    const { plan, result } = await rule("F2", "author")
    assert.deepEqual([result.verdict, (await rule("F2", "author")).plan], ["ESCALATE", plan])
    assert.match(project.read(plan.path), /Outcome:\*\* escalated[^]*F1 .*With the reviewer.*\n.*F2 .*With the author/)
    const given = await engine.agents.bindImplementer({ session: "ses_b", prompt: plan.path })
    assert.match(given.plan, /## Amendments[^]*Upheld/)
    assert.doesNotMatch(given.plan, /Overruled/)
  })

  it("freezes no plan that the side taken finds unsound, and takes no ruling without a deadlock", async () => {
    const { debate, engine } = await open()
    async function frozen(point, side, ...replies) {
      const { id } = await debate(PLAN, inTurn(...replies))
      await engine.debates.rule(id, point, side)
      return (await engine.debates.get(id)).plan !== null
    }
    const split = [reviewerSays("ESCALATE"), authorSays("PASS")]
    const toRewrite = [reviewerSays("FIX", [finding("Bad a.js:1")]), authorSays("FIX", [stance("F1", "escalate")])]
    assert.equal(await frozen("Verdict", "reviewer", ...split), false)
    assert.equal(await frozen("Verdict", "author", ...split), true)
    assert.equal(await frozen("F1", "author", ...toRewrite), false)
    await assert.rejects(frozen("F1", "author", reviewerSays("PASS"), authorSays("PASS")), /nothing for you to settle/)
  })

  it("reviews what was committed since the base that a person types, and takes their ruling from the CLI", async () => {
    const { debate, project } = await open()
    project.write({ "a.js": "let a = 2\n" })
    project.commit()
    const split = ({ member }) => (member === "reviewer" ? reviewerSays("ESCALATE") : authorSays("PASS"))
    const { id, reviewed } = await debate(parseDebateCommand("diff", "--base HEAD~", []), split)
    assert.deepEqual(reviewed.files, ["a.js"])
    const { PARALLAX_HOME } = process.env
    const { stdout } = await parallax(project.root, ["debate", "rule", id, "verdict", "author"], { PARALLAX_HOME })
    assert.match(stdout, /ESCALATE[^]*The user sides with the author/)
  })

  it("reviews a whole branch from where it left its base", async () => {
    const { debate, project } = await open()
    const commit = (files) => (project.write(files), project.commit())
    project.git("checkout", "-qb", "trunk")
    commit({ "theirs.js": "1\n" })
    project.git("checkout", "-qb", "mine", "HEAD~")
    commit({ "a.js": "let a = 2\n" })
    commit({ "b.js": "2\n" })
    project.write({ "c.js": "3\n" })
    assert.deepEqual((await debate({ ...DIFF, base: "trunk" }, pass)).reviewed.files, ["a.js", "b.js", "c.js"])
    await assert.rejects(debate({ ...DIFF, base: "nowhere" }, pass), /"nowhere" names no commit/)
  })

  it("gives an uncited finding one more round, and an accepted one can never pass", async () => {
    const { debate, agent } = await open()
    await agent.shell({ "a.js": "let a = 2\n", ".env": "KEY=hunter2\n" })
    const view = await debate(
      DIFF,
      inTurn(
        reviewerSays("FIX", [finding("Wrong value")]),
        authorSays("PASS"),
        reviewerSays("FIX", [finding('Wrong value: a.js:1 "a = 2"')]),
        authorSays("PASS", [stance("F2", "accept")]),
      ),
    )
    assert.deepEqual([view.result.verdict, fates(view)], ["FIX", ["struck", "accepted"]])
  })

  it("binds a diff review to its content, and keeps secrets out of it", async () => {
    const { debate, agent, engine, project, calls } = await open()
    await assert.rejects(debate(DIFF, pass), /nothing to review/)
    await agent.shell({ "a.js": "let a = 2\n", ".env": "KEY=hunter2\n" })
    const { id, reviewed } = await debate(DIFF, pass)
    assert.deepEqual([reviewed.files, reviewed.stale], [[".env", "a.js"], false])
    assert.match(calls[0].prompt, /-let a = 1\n\+let a = 2/)
    assert.doesNotMatch(calls[0].prompt, /hunter2/)
    project.write({ "b.js": "" })
    assert.equal((await engine.debates.get(id)).reviewed.stale, true)
  })

  it("takes the same maker behind another gateway for no reviewer, and a DEGRADED plan for no PASS", async () => {
    const models = connected([CLAUDE, `gateway/${CLAUDE}`])
    const { debate, answer, agent, engine, project, calls } = await open({ ".parallax/debate.yaml": null }, { models })
    const gated = await answer(await debate(PLAN, pass), "allow", pass)
    assert.deepEqual([gated.question.title, calls], ["No reviewer from another vendor", []])
    assert.deepEqual(
      gated.question.choices.map(({ id }) => id),
      ["retry", "degraded", "abort"],
    )
    const { plan } = await answer(gated, "degraded", pass)
    assert.match(project.read(plan.path), /DEGRADED[^]*user at round 1/)

    project.write(setFile([CLAUDE, GPT]))
    await agent.shell({ "a.js": "let a = 2\n" })
    const { result, degraded } = await conductor(engine).debate(DIFF, pass)
    assert.deepEqual([result.verdict, degraded], ["ESCALATE", null])
    assert.match(result.reason, /DEGRADED plan/)
  })

  it("says once what a second vendor would add, and calls no review DEGRADED for want of one", async () => {
    const { debate, answer, agent } = await open({ ".parallax/debate.yaml": null }, { models: connected([CLAUDE]) })
    const asked = await answer(await debate(PLAN, pass), "allow", pass)
    assert.match(asked.text, /Connect a second vendor[^]*degraded: Review with the same vendor \(Recommended\)/)
    const first = await answer(asked, "degraded", pass)
    await agent.shell({ "a.js": "let a = 2\n" })
    const second = await debate(DIFF, pass)
    assert.deepEqual([second.result.verdict, second.plan], ["PASS", first.plan])
    for (const { text, degraded } of [first, second]) {
      assert.doesNotMatch(text, /DEGRADED|second vendor/)
      assert.match(text, /Same vendor: .*no other vendor checked/)
      assert.notEqual(degraded, null)
    }
  })

  it("stays FULL with a backup from a third vendor", async () => {
    const { debate, answer } = await open()
    const script = (call) => (call.model.endsWith(GPT) ? failing("auth") : pass(call))
    const { plan, members } = await answer(await debate(PLAN, script), "backup", script)
    assert.deepEqual([plan.degraded, members.map(({ vendor }) => vendor)], [false, ["google", "anthropic"]])
  })
})
