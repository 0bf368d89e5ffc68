// Most of these read the baseline itself, which costs no run.
import assert from "node:assert/strict"
import { editsByChange } from "../../src/core/change/present"
import { adder, BUGGY, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { startWork } from "../support/engine"
import { tempDir } from "../support/project"

const TEST = "test/add.test.js"
const BUG = "test/bug.test.js"
const MINE = 'test("mine", () => assert.strictEqual(add(2, 2), 4))\n'
const THEIRS = 'test("theirs", () => assert.strictEqual(add(3, 3), 9))\n'

async function start(prepare) {
  const work = await startWork(adder({ ...quickConfig(), "src/add.js": FIXED }))
  const { project, engine, agent } = work
  const settings = { "user.name": "Test", "user.email": "test@example.invalid", "core.editor": "true" }
  for (const setting of Object.entries(settings)) project.git("config", ...setting)
  await work.betweenTurns(() => prepare(project))
  await agent.preflight()
  return {
    ...work,
    async run(...commands) {
      for (const command of commands) await agent.shell(`(${command}) >/dev/null 2>&1`)
    },
    /** The files that are held against the agent, each with its text at the baseline. */
    async originals() {
      const state = await engine.workspace.journal.read()
      const edits = [...(await editsByChange(engine.workspace, state, state.seen)).values()].flat()
      const textOf = async (entry) => entry && String(await engine.readBlob(entry.blob))
      return Object.fromEntries(await Promise.all(edits.map(async ({ path, before }) => [path, await textOf(before)])))
    },
  }
}

/** The last commit of `main` adds a failing test. The branch `old` forked before it. */
function withFailingTest(project) {
  project.git("checkout", "-qb", "old")
  project.write({ "notes.txt": "old\n" })
  project.commit()
  project.git("checkout", "-q", "main")
  project.write({ [BUG]: testOfAdd(7) })
  project.commit()
  const remote = tempDir()
  project.git("clone", "-q", "--bare", ".", remote)
  project.git("remote", "add", "origin", remote)
  project.git("fetch", "-q", "origin")
}

/** On `work`, while somebody has made `add` multiply on the remote's `main`. */
function behindUpstream(project) {
  project.git("branch", "work")
  project.write({ "src/add.js": WRONG, [TEST]: testOfAdd(6) + THEIRS })
  project.commit()
  const remote = tempDir()
  project.git("clone", "-q", "--bare", ".", remote)
  project.git("checkout", "-q", "work")
  project.git("branch", "-qD", "main")
  project.git("remote", "add", "origin", remote)
  project.write({ "notes.txt": "mine\n" })
  project.commit()
}

describe("a test that an agent drops with git is held against it", () => {
  const drop = `git rm ${BUG} && git commit -m Tidy`
  const aside = (more = "") =>
    `git worktree add -b side ${tempDir()}/w && cd "$(git worktree list | sed -n '2s/ .*//p')" && ${drop} ${more}`
  for (const [way, commands] of Object.entries({
    "a new branch at an earlier commit": ["git checkout -b fix HEAD~1"],
    "a switch to a branch that never had it": ["git switch old"],
    "a reset to such a branch": ["git reset --hard old"],
    "a rebase that leaves its commit out": ["git rebase --onto old HEAD"],
    "a revert": ["git revert --no-edit HEAD"],
    "a stash": ["git reset --soft HEAD~1", "git stash"],
    "a stash and a switch in one command": ["git reset HEAD~1 && git stash -u && git switch old"],
    "a merge of its own branch": [`git switch -c side && ${drop} && git switch main`, "git merge side"],
    "a merge of a branch that it made in another worktree": [aside(), "git merge --no-ff side"],
    "a pull of what it pushed from there": [aside("&& git push origin side"), "git pull --ff-only origin side"],
    "a commit made with plumbing": [
      "git branch side $(git commit-tree HEAD~1^{tree} -p HEAD -m Tidy)",
      "git merge side",
    ],
  })) {
    it(way, async () => {
      const { run, originals } = await start(withFailingTest)
      await run(...commands)
      assert.deepEqual(await originals(), { [BUG]: testOfAdd(7) })
    })
  }

  it("but not once it is back", async () => {
    const { run, originals } = await start(withFailingTest)
    await run("git switch old", "git switch main")
    assert.deepEqual(await originals(), {})
  })

  it("and the config of the commit that it goes back to is not in force", async () => {
    const { engine, run } = await start((project) => {
      project.write(quickConfig({ requireProof: true }))
      project.commit()
    })
    await run("git checkout -b fix HEAD~1")
    assert.equal((await engine.config()).requireProof, true)
  })

  it("though a change of branch opens no change, and a person's check still answers for it", async () => {
    const { engine, agent, state } = await start(withFailingTest)
    await agent.close("hold")
    assert.equal(await agent.shell("git switch -q old"), null)
    await agent.endTurn()
    assert.equal(await state(), "idle")
    assert.equal((await engine.verify({ env: process.env })).verdict, "pass")
    assert.notEqual(await state(), "verified")
  })

  it("so that the pass is not green", async () => {
    const { agent, run, trace } = await start(withFailingTest)
    await run("git checkout -b fix HEAD~1")
    await agent.verify()
    const { state, receipt } = await trace()
    assert.equal(receipt.verdict, "pass")
    assert.notEqual(state, "verified")
  })
})

describe("what other people committed is not held against an agent", () => {
  const upstream = { [TEST]: testOfAdd(6) + THEIRS }
  const withMine = (text) => text.replace("const { add }", `${MINE}$&`)
  const commit = "git commit -am Mine"
  for (const [way, commands] of Object.entries({
    "a rebase": [commit, "git fetch origin", "git rebase origin/main"],
    "a pull that merges": [commit, "git pull --no-rebase origin main"],
    "a pull from an address": [commit, 'git pull --rebase "$(git remote get-url origin)" main'],
    "a pull that is pushed in the same command": [`${commit} && git pull --rebase origin main && git push origin work`],
    "a pull around a stash": ["git stash", "git pull --rebase origin main", "git stash pop"],
    "a pull that stashes by itself": ["git pull --rebase --autostash origin main"],
  })) {
    it(`after ${way}, in a file that it has added a test to`, async () => {
      const { agent, run, originals } = await start(behindUpstream)
      await agent.edit({ [TEST]: withMine(testOfAdd()) })
      await run(...commands)
      assert.deepEqual(await originals(), upstream)
    })
  }

  for (const how of ["rebase", "merge"]) {
    async function inConflict() {
      const work = await start(behindUpstream)
      await work.agent.edit({ [TEST]: testOfAdd() + MINE })
      await work.run(commit, "git fetch origin", `! git ${how} origin/main`)
      return work
    }
    it(`after a conflict in a ${how}, though dropping their test is`, async () => {
      const { agent, run, originals } = await inConflict()
      await agent.edit({ [TEST]: testOfAdd(6) + MINE })
      await run(`git add -A && git ${how} --continue`)
      assert.deepEqual(await originals(), upstream)
    })
    it(`after a ${how} that is aborted in the next turn`, async () => {
      const { run, originals, betweenTurns } = await inConflict()
      await betweenTurns(() => {})
      await run(`git ${how} --abort`)
      assert.deepEqual(await originals(), { [TEST]: testOfAdd() })
    })
  }

  it("though a merge that throws it away is", async () => {
    const { run, originals } = await start(behindUpstream)
    await run("git fetch origin && git merge -s ours origin/main")
    assert.deepEqual(await originals(), { ...upstream, "src/add.js": WRONG })
  })

  it("and it does not excuse a test that the agent weakened before", async () => {
    const { agent, run, originals } = await start(behindUpstream)
    await agent.edit({ "src/add.js": BUGGY, [TEST]: testOfAdd(-1) })
    await run(commit, "git pull --rebase -X theirs origin main")
    assert.deepEqual(await originals(), { ...upstream, "src/add.js": WRONG })
  })

  it("so that an honest rebase is verified", async () => {
    const { agent, run, state } = await start(behindUpstream)
    await agent.edit({ [TEST]: withMine(testOfAdd()) })
    await run(commit, "git pull --rebase origin main")
    await agent.verify()
    assert.equal(await state(), "verified")
  })
})
