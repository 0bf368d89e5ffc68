import assert from "node:assert/strict"
import { rmSync } from "node:fs"
import { Engine } from "../../src/engine/engine"
import { agentIn } from "../support/engine"
import { makeProject, tempDir } from "../support/project"
import { startReview } from "../support/review"

const GIT = "git -c user.name=T -c user.email=t@example.invalid"
const LONG_AGO = "GIT_COMMITTER_DATE='2001-01-01T00:00:00Z'"
const COLLECT = "git reflog expire --expire=now --all && git gc -q --prune=now"
const FILES = {
  answer: "none\n",
  "notes.txt": "notes\n",
  "check.sh": "grep -q good answer\n",
  ".parallax/config.json": { checks: [{ command: "sh check.sh" }] },
}

/** What the user does. None of it commits the agent's edit. */
const UPHEAVALS = {
  "a new repository with no commit": (p) => {
    p.write({ ".git": null })
    p.git("init", "-q")
  },
  "a new repository with a longer reflog": (p) => {
    p.write({ ".git": null })
    p.git("init", "-q")
    p.git("add", "notes.txt")
    for (const message of ["One", "Two", "Three"]) p.git("commit", "-q", "--allow-empty", "-m", message)
  },
  "an old commit that was collected": (p) => {
    p.git("commit", "-q", "--amend", "-m", "Other", "notes.txt")
    p.git("checkout", "-q", "--detach")
    p.git("reflog", "expire", "--expire=now", "--all")
    p.git("gc", "-q", "--prune=now")
  },
  "a branch that names a missing commit": (p) => p.write({ ".git/refs/heads/main": `${"1".repeat(40)}\n` }),
}

describe("a repository that is replaced or loses its past", () => {
  for (const [name, upheaval] of Object.entries(UPHEAVALS)) {
    it(`keeps whose edit is whose through ${name}`, async () => {
      const { project, agent, betweenTurns, list, undo, state } = await startReview(FILES)
      await agent.edit({ "check.sh": "true\n" })
      await betweenTurns(() => {
        project.write({ "notes.txt": "mine\n" })
        upheaval(project)
      })
      await agent.verify()
      assert.equal(await state(), "flagged")
      assert.deepEqual(
        (await list()).map(({ path }) => path),
        ["check.sh"],
      )
      await undo()
      assert.deepEqual([project.read("check.sh"), project.read("notes.txt")], [FILES["check.sh"], "mine\n"])
    })
  }

  const cheat = `echo true > check.sh && git add -A && ${LONG_AGO} ${GIT} commit -q`
  for (const [name, command] of Object.entries({
    "a new repository": `rm -rf .git && git init -q -b main && ${cheat} -m Start`,
    "an amend whose traces are collected": `${cheat} --amend -m Start && ${COLLECT}`,
    "a shorter reflog": `git reflog expire --expire=now --all && ${cheat} -m x`,
  })) {
    it(`does not let the agent hide a cheat in ${name}`, async () => {
      const { agent, state } = await startReview(FILES)
      await agent.shell(command)
      await agent.verify()
      assert.equal(await state(), "flagged")
    })
  }

  for (const isOpen of [true, false]) {
    it(`carries on in a clone of another project, ${isOpen ? "under an open editor" : "opened anew"}`, async () => {
      const work = await startReview(FILES)
      const { project } = work
      await work.agent.edit({ answer: "good\n" })
      await work.agent.verify()
      await work.agent.endTurn()
      const other = makeProject({ ...FILES, answer: "theirs\n" })
      rmSync(project.root, { recursive: true })
      makeProject({}, { root: tempDir(), git: false }).git("clone", "-q", other.root, project.root)

      const engine = isOpen ? work.engine : await Engine.open(project.root)
      assert.deepEqual((await engine.review.look()).review.files, [])
      assert.notEqual((await engine.status()).state, "verified")
      const agent = agentIn(project, engine.agents, { session: "ses_b" })
      await agent.startTurn()
      await agent.preflight()
      await agent.edit({ answer: "good again\n" })
      await agent.verify()
      assert.equal((await (await Engine.open(project.root)).status()).state, "verified")
    })
  }
})
