import assert from "node:assert/strict"
import { createHash } from "node:crypto"
import { join } from "node:path"
import * as history from "../../src/core/snapshots/history"
import { SnapshotStore } from "../../src/core/snapshots/store"
import { makeProject, tempDir } from "../support/project"

function open(project, root = project.root) {
  const store = new SnapshotStore(root, join(tempDir(), "store"))
  const tree = async () => (await store.snapshot()).tree
  const changed = async (from) => (await store.diff(from, await tree())).map(({ path }) => path)

  /** What the engine concludes about one shell call. */
  async function observe(call) {
    const [before, from, since] = [await tree(), await history.readHead(root), Date.now()]
    call()
    const to = await history.readHead(root)
    const agentCommits = await history.commitsMadeSince(root, from, to, since)
    const edits = await store.diff(before, await tree())
    const incoming = await history.incomingPaths(store, root, { from, to, agentCommits }, edits)
    const made = agentCommits.map((commit) => project.git("log", "-1", "--format=%s", commit))
    return { made, incoming: [...incoming].sort() }
  }
  return { ...project, store, tree, changed, observe }
}

/** On `main`, which has changed `ours` since `other` changed `theirs` and removed `gone`. */
function diverged() {
  const p = makeProject({ ours: "0\n", theirs: "0\n", gone: "0\n" })
  p.git("checkout", "-qb", "other")
  p.write({ theirs: "1\n", gone: null })
  p.commit("Theirs")
  p.git("checkout", "-q", "main")
  p.write({ ours: "1\n" })
  p.commit("Ours")
  return open(p)
}

describe("the user's history", () => {
  it("reads HEAD when loose, packed, detached, in a worktree, unborn or absent", async () => {
    const p = makeProject({ "sub/a": "" })
    const linked = tempDir()
    const commit = p.git("rev-parse", "HEAD")
    for (const step of [["status"], ["pack-refs", "--all"], ["checkout", "--detach"], ["worktree", "add", linked]]) {
      p.git(...step)
      assert.equal((await history.readHead(p.path("sub"))).commit, commit)
    }
    assert.equal((await history.readHead(linked)).commit, commit)
    p.git("checkout", "--orphan", "unborn")
    assert.equal(await history.readHead(p.root), null)
    assert.equal(await history.readHead(tempDir()), null)
  })

  for (const [command, made, incoming] of [
    ["checkout other", [], ["gone", "ours", "theirs"]],
    ["reset --hard HEAD~1", [], ["ours"]],
    ["checkout other -- theirs", [], []],
    ["merge other -m Merged", ["Merged"], ["gone", "theirs"]],
    ["pull --rebase . other", ["Ours"], ["gone", "theirs"]],
    ["rebase other", ["Ours"], ["gone", "theirs"]],
    ["cherry-pick other", ["Theirs"], []],
    ["revert --no-edit HEAD", ['Revert "Ours"'], []],
  ]) {
    it(`tells the agent's work from incoming content after git ${command}`, async () => {
      const p = diverged()
      assert.deepEqual(await p.observe(() => p.git(...command.split(" "))), { made, incoming })
    })
  }

  it("does not let an amend or a merge pass off an older version as incoming", async () => {
    const p = diverged()
    const amended = await p.observe(() => {
      p.write({ ours: "0\n" })
      p.git("commit", "-a", "--amend", "--allow-empty", "-m", "Amended")
    })
    assert.deepEqual(amended, { made: ["Amended"], incoming: [] })
    const q = diverged()
    const merged = await q.observe(() => {
      q.git("merge", "other", "-m", "Merged")
      q.write({ ours: "0\n" })
    })
    assert.deepEqual(merged.incoming, ["gone", "theirs"])
  })

  it("allows for autocrlf, and keeps an edit on top of a checkout the agent's", async () => {
    const p = diverged()
    p.git("config", "core.autocrlf", "true")
    const { incoming } = await p.observe(() => {
      p.git("checkout", "other")
      p.write({ ours: "edited" })
    })
    assert.equal(p.read("theirs"), "1\r\n")
    assert.deepEqual(incoming, ["gone", "theirs"])
  })

  it("follows a SHA-256 repository from its first commit, in a subfolder", async () => {
    const project = makeProject({ "sub/a": "1", "sub/b": "1", outside: "" }, { git: false })
    project.git("init", "--object-format=sha256")
    const root = project.path("sub")
    const p = open(project, root)
    assert.deepEqual(await p.observe(() => p.commit("First")), { made: ["First"], incoming: [] })
    p.write({ "sub/b": "2", "sub/new": "" })
    const { commit } = await history.readHead(root)
    const versions = new Map([...(await p.store.list(await p.tree())), ["absent", null]])
    assert.deepEqual(await history.committedPaths(p.store, root, commit, versions), new Set(["a", "absent"]))
    assert.deepEqual(await p.changed(await history.treeOfCommit(p.store, root, commit, await p.tree())), ["b", "new"])
  })

  it("makes a commit and the index comparable with the present content", async () => {
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash("sha256").update("video").digest("hex")}\nsize 5\n`
    const huge = Buffer.alloc(21 * 2 ** 20)
    const p = open(
      makeProject({ crlf: "a\n", lfs: pointer, huge, edited: "0", gone: "0", ".parallax/config.json": {} }),
    )
    p.write({ edited: "staged" })
    p.git("add", "edited")
    p.write({ crlf: "a\r\n", lfs: "video", gone: null, planned: "x" })
    p.git("add", "--intent-to-add", "planned")
    makeProject({ inner: "" }, { root: p.path("nested") })
    const present = await p.tree()
    const committed = await history.treeOfCommit(p.store, p.root, "HEAD", present)
    assert.deepEqual(await p.changed(committed), ["edited", "gone", "planned"])
    const staged = await history.treeOfIndex(p.store, p.root, present, {})
    assert.deepEqual(await p.changed(staged), ["gone", "planned"])
    assert.ok(!(await p.store.list(staged)).has("planned"))
    p.git("read-tree", "--index-output=.git/next-index", "HEAD")
    assert.equal(await history.treeOfIndex(p.store, p.root, present, { GIT_INDEX_FILE: ".git/next-index" }), committed)
  })
})
