import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { makeProject } from "../support/project"
import { startReview } from "../support/review"

const LOCAL = ["-c", "protocol.file.allow=always"]
const GIT = `git ${LOCAL.join(" ")} -c user.name=T -c user.email=t@example.invalid`
const UPDATE = `${GIT} submodule -q update --init --recursive`

/** `main` has `lib` at its second commit, with `lib/deep` inside. `older` has it at its first, and `bare` has none. */
async function withSubmodule({ checkedOut = true } = {}) {
  const deep = makeProject({ "d.js": "deep\n" })
  const lib = makeProject({ "a.js": "one\n", "b.js": "b\n", "gone.js": "gone\n" })
  const work = await startReview({ "main.js": "main\n" })
  const { project } = work
  await work.betweenTurns(() => {
    project.git("branch", "bare")
    project.git(...LOCAL, "submodule", "-q", "add", "--name", "the lib", lib.root, "lib")
    project.commit()
    project.git("branch", "older")
    lib.write({ "a.js": "two\n", "gone.js": null })
    lib.git(...LOCAL, "submodule", "-q", "add", deep.root, "deep")
    lib.commit()
    project.git(...LOCAL, "submodule", "-q", "update", "--remote")
    project.commit()
    project.git(...LOCAL, "submodule", "-q", "update", "--init", "--recursive")
    if (!checkedOut) {
      project.git("submodule", "-q", "deinit", "--all")
      project.write({ ".git/modules": null })
    }
  })
  const pending = async () => (await work.list()).map(({ path }) => path)
  const judged = async () =>
    (await work.engine.workspace.journal.read()).baselines.flatMap(({ files }) => files.map(({ path }) => path))
  return { ...work, lib, pending, judged }
}

describe("files in a submodule", () => {
  it("are nobody's when git brings them in, beside an edit in the same command", async () => {
    const { project, agent, pending, judged } = await withSubmodule({ checkedOut: false })
    await agent.shell(`${UPDATE} && echo new > lib/new.js`)
    assert.equal(project.read("lib/deep/d.js"), "deep\n")
    assert.deepEqual([await pending(), await judged()], [["lib/new.js"], ["lib/new.js"]])
  })

  it("are nobody's through checkouts, updates and deinit", async () => {
    const { project, lib, agent, pending, judged } = await withSubmodule()
    const read = () => (existsSync(project.path("lib/a.js")) ? project.read("lib/a.js") : null)
    lib.write({ "a.js": "three\n" })
    lib.git("commit", "-qam", "Upstream", "--date=2001-01-01")
    for (const [command, content] of [
      [`${GIT} checkout -q --recurse-submodules older`, "one\n"],
      [`${GIT} checkout -q --recurse-submodules bare`, null],
      ["git checkout -q main", null],
      [UPDATE, "two\n"],
      [`${GIT} submodule -q update --remote 2>/dev/null`, "three\n"],
      [UPDATE, "two\n"],
      ["git submodule -q deinit lib", null],
    ]) {
      await agent.shell(command)
      const inside = (await judged()).filter((path) => path.startsWith("lib/"))
      assert.deepEqual([read(), await pending(), inside], [content, [], []], command)
    }
  })

  for (const [name, command] of Object.entries({
    "commits there": `cd lib && echo x > a.js && GIT_COMMITTER_DATE='2001-01-01T00:00:00Z' ${GIT} commit -qam x`,
    "goes back in its history": "cd lib && git checkout -q HEAD~1 2>/dev/null",
    "records an older commit, and updates": `git checkout -q older -- lib && ${GIT} commit -qm x && ${UPDATE} 2>/dev/null`,
    "empties the folder": "rm -rf lib && mkdir lib",
    "removes it": "git rm -q lib",
  })) {
    it(`are judged when the agent ${name}`, async () => {
      const { agent, pending, judged } = await withSubmodule()
      await agent.shell(command)
      assert.ok((await pending()).includes("lib/a.js"))
      assert.ok((await judged()).includes("lib/a.js"))
    })
  }

  for (const command of [`${UPDATE} --force`, "git submodule -q deinit -f lib"]) {
    it(`come back when the agent discards the user's work by ${command.replace(GIT, "git")}`, async () => {
      const { project, agent, betweenTurns, pending, undo } = await withSubmodule()
      await betweenTurns(() => project.write({ "lib/b.js": "mine\n" }))
      await agent.shell(command)
      assert.deepEqual(await pending(), ["lib/b.js"])
      await undo()
      assert.equal(project.read("lib/b.js"), "mine\n")
    })
  }
})
