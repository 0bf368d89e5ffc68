import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { selectionOf } from "../../src/protocol/review"
import { agentIn } from "../support/engine"
import { numbered, startReview } from "../support/review"

const A = "a.txt"
const MINE = { 6: "mine\n" }
const UPSTREAM = { 1: "upstream\n" }
const THEIRS = { 11: "the agent's\n" }
const PULL = "pull --no-rebase --no-edit . upstream"

/** The user has an uncommitted line in a file that the branch `upstream` has changed too. */
async function withUncommittedWork() {
  const work = await startReview({ [A]: numbered(12), "b.txt": "b\n" })
  const { project, agent } = work
  const text = (...changes) => ({ [A]: numbered(12, Object.assign({}, ...changes)) })
  await work.betweenTurns(() => {
    project.write({ "b.txt": "second commit\n" })
    project.commit()
    project.git("switch", "-qc", "upstream")
    project.write({ ...text(UPSTREAM), "pulled.txt": "new\n" })
    project.commit()
    project.git("switch", "-q", "main")
    project.write(text(MINE))
  })
  const git = (...commands) => commands.forEach((command) => project.git(...command.split(" ")))
  return {
    ...work,
    text,
    git,
    /** As one command of the agent's. */
    agentGit: (...commands) => agent.call(null, () => git(...commands)),
    holds: (...changes) => assert.equal(project.read(A), text(...changes)[A]),
    added: async () =>
      (await work.list()).flatMap(({ hunks }) =>
        hunks.flatMap(({ added, author }) => added.map((line) => `${line}: ${author}`)),
      ),
  }
}

describe("whose edit it is, when the agent runs git", () => {
  const WAYS_TO_PULL = {
    "stash, pull and pop as three commands": [["stash"], [PULL], ["stash pop"]],
    "stash, pull and pop as one command": [["stash", PULL, "stash pop"]],
    "stash and pull, then pop": [["stash", PULL], ["stash pop"]],
    "stash, then pull and pop": [["stash"], [PULL, "stash pop"]],
    "a rebase with autostash": [["pull --rebase --autostash . upstream"]],
    "a commit of everything and a rebase": [["commit -am work"], ["rebase upstream"]],
    "a commit of everything and a merge": [["commit -am work", PULL]],
  }
  for (const [how, calls] of Object.entries(WAYS_TO_PULL)) {
    it(`undo keeps the user's line and upstream's after ${how}`, async () => {
      const { project, agent, agentGit, text, holds, undo, added } = await withUncommittedWork()
      await agent.edit(text(MINE, THEIRS))
      for (const commands of calls) await agentGit(...commands)
      assert.deepEqual(await added(), ["the agent's: agent"])
      assert.deepEqual((await undo()).leftAlone, [])
      holds(MINE, UPSTREAM)
      assert.equal(project.read("pulled.txt"), "new\n")
    })
  }

  it("undo brings the user's line back after a stash that was never popped", async () => {
    const { agentGit, holds, undo, betweenTurns, git } = await withUncommittedWork()
    await agentGit("stash")
    await betweenTurns(() => git(PULL))
    await undo()
    holds(MINE, UPSTREAM)
  })

  for (const gated of [true, false]) {
    it(`undo brings the work back after a hard reset by ${gated ? "our" : "another"} agent`, async () => {
      const { project, engine, git, holds, undo } = await withUncommittedWork()
      await agentIn(project, engine.agents, { session: "ses_b", gated }).call(null, () => git("reset --hard HEAD~1"))
      assert.deepEqual((await undo()).leftAlone, [])
      holds(MINE)
      assert.equal(project.read("b.txt"), "second commit\n")
    })
  }

  for (const command of ["checkout -f upstream", "reset --hard upstream"]) {
    it(`undo puts the work on top of what \`${command}\` brought`, async () => {
      const { agentGit, holds, undo } = await withUncommittedWork()
      await agentGit(command)
      await undo()
      holds(MINE, UPSTREAM)
    })
  }

  const LEAVINGS = {
    "resets to another branch": ["reset --hard upstream"],
    "switches away and deletes the branch": ["switch upstream", "branch -D main"],
  }
  for (const [how, commands] of Object.entries(LEAVINGS)) {
    it(`undo brings back work that the agent commits before it ${how}`, async () => {
      const { project, agentGit, holds, undo, betweenTurns } = await withUncommittedWork()
      await betweenTurns(() => project.write({ "notes.txt": "mine\n" }))
      await agentGit("add notes.txt", "commit -am wip")
      await agentGit(...commands)
      await undo()
      holds(MINE, UPSTREAM)
      assert.equal(project.read("notes.txt"), "mine\n")
    })
  }

  const RETURNS = {
    "applies and drops the user's": async ({ betweenTurns, git, agentGit }) => {
      await betweenTurns(() => git("stash"))
      await agentGit("stash apply")
      await agentGit("stash drop")
    },
    "pops its own after a Keep": async ({ agentGit, keep }) => {
      await agentGit("stash")
      await keep()
      await agentGit("stash pop")
    },
    "pops its own in a later change": async ({ agent, agentGit }) => {
      await agentGit("stash")
      await agent.close("hold")
      await agent.preflight()
      await agentGit("stash pop")
    },
    "pops the user's into a conflict, and resolves it": async ({
      project,
      agent,
      betweenTurns,
      git,
      agentGit,
      text,
    }) => {
      await betweenTurns(() => (git("stash"), project.write(text({ 6: "clashes\n" })), project.commit()))
      await agent.call(null, () => assert.throws(() => git("stash pop")))
      await agent.edit(text(MINE))
      await agentGit("reset", "stash drop")
    },
  }
  for (const [how, act] of Object.entries(RETURNS)) {
    it(`undo leaves the stashed line when the agent ${how}`, async () => {
      const work = await withUncommittedWork()
      await act(work)
      for (const scope of ["newest", "all"]) {
        const { files } = (await work.review.look(scope)).review
        await work.review.undo(
          files.map((file) => selectionOf(file)),
          { scope, bulk: true },
        )
        assert.match(work.project.read(A), /^mine$/m)
      }
    })
  }

  for (const [begin, finish] of [
    ["merge upstream", "commit --no-edit"],
    ["rebase upstream", "rebase --continue"],
    ["cherry-pick upstream", "cherry-pick --continue"],
  ]) {
    async function inConflict() {
      const work = await withUncommittedWork()
      const { project, agent, git, text } = work
      await work.betweenTurns(() => {
        project.write(text(MINE, { 1: "clashes\n" }))
        project.commit()
        project.write({ "later.txt": "mine\n" })
        project.commit()
      })
      await agent.call(null, () => assert.throws(() => git(begin)))
      return work
    }

    it(`undo leaves everybody's commits after a conflict in \`${begin}\``, async () => {
      const { project, agent, agentGit, text, undo, list } = await inConflict()
      await agent.edit(text(MINE, { 1: "resolved\n" }))
      await agentGit("add -A", `-c core.editor=true ${finish}`)
      assert.deepEqual(
        (await list()).map(({ path }) => path),
        [A],
      )
      await undo()
      assert.deepEqual([project.read("later.txt"), project.read("pulled.txt")], ["mine\n", "new\n"])
      assert.match(project.read(A), /^mine$/m)
    })

    it(`nothing waits once \`${begin}\` is aborted`, async () => {
      const { agentGit, list } = await inConflict()
      await agentGit(`${begin.split(" ")[0]} --abort`)
      assert.deepEqual(await list(), [])
    })
  }

  it("what comes out of the user's own stash is theirs", async () => {
    const { project, agentGit, git, betweenTurns, list } = await withUncommittedWork()
    await betweenTurns(() => (project.write({ "notes.txt": "mine\n" }), git("stash -u")))
    await agentGit(PULL, "stash pop")
    assert.deepEqual(await list(), [])
  })
})

describe("whose edit it is, when the user runs git", () => {
  const STASHES = {
    "at once": ({ betweenTurns, git }) => betweenTurns(() => git("stash pop")),
    "after a pull": ({ betweenTurns, git }) => betweenTurns(() => git(PULL, "stash pop")),
    "by the agent": ({ agentGit }) => agentGit("stash pop"),
  }
  for (const [when, pop] of Object.entries(STASHES)) {
    it(`a stashed edit waits again when it is popped ${when}`, async () => {
      const work = await withUncommittedWork()
      const { project, agent, text, git, betweenTurns, list, added, undo } = work
      await agent.edit({ ...text(MINE, { 7: "beside mine\n" }), "new.txt": "new\n", "b.txt": null })
      await betweenTurns(() => git("stash -u"))
      assert.deepEqual(await list(), [])
      await pop(work)
      assert.deepEqual(await added(), ["beside mine: agent"])
      await undo()
      work.holds(MINE, when === "after a pull" ? UPSTREAM : {})
      assert.deepEqual([existsSync(project.path("new.txt")), project.read("b.txt")], [false, "second commit\n"])
    })
  }

  it("the agent's commit waits again when its branch is checked out again", async () => {
    const { agent, agentGit, text, git, betweenTurns, added } = await withUncommittedWork()
    await betweenTurns(() => git("commit -am mine", "switch -c work"))
    await agent.edit(text(MINE, THEIRS))
    await agentGit("commit -am work")
    await betweenTurns(() => git("switch main"))
    assert.deepEqual(await added(), [])
    await betweenTurns(() => git("switch work"))
    assert.deepEqual(await added(), ["the agent's: agent"])
  })
})
