import assert from "node:assert/strict"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { execa } from "execa"
import { FIXED, WRONG } from "../support/adder"
import { NOTES, openAdder } from "../support/attest"
import { parallax } from "../support/cli"
import { homeEnv, makeHome } from "../support/home"
import { makeProject, tempDir } from "../support/project"

describe("evidence that travels", () => {
  let author, remote, second, start, attested
  // It has no key of the author's, and no git identity.
  const stranger = homeEnv(makeHome())
  const there = (...args) => parallax(second.root, args, stranger)
  const here = (...args) => parallax(author.project.root, args)

  before(async () => {
    author = await openAdder()
    remote = makeProject({}, { git: false })
    remote.git("init", "-q", "--bare", "-b", "main")
    author.project.git("remote", "add", "origin", remote.root)
    author.project.git("push", "-q", "origin", "main")
    start = author.id()
  })

  it("passes the gate in a second clone", async () => {
    assert.equal((await here("attest")).code, 2)
    await author.change()
    author.project.commit("Fix add")
    attested = author.id()
    assert.equal((await here("attest")).code, 0)
    author.project.git("push", "-q", "origin", "main")
    assert.equal((await here("attestations", "push")).code, 0)

    second = makeProject({}, { git: false })
    second.git("clone", "-q", remote.root, ".")
    const unfetched = await there("gate", "--commit", "HEAD")
    assert.equal(unfetched.code, 1)
    second.git(.../`git (fetch [^`]+)`/.exec(unfetched.stdout)[1].split(" "))
    const [commit, range, rerun, review, wrong] = await Promise.all([
      there("gate", "--commit", "HEAD"),
      there("gate", "--range", `${start}..HEAD`, "--json"),
      there("gate", "--commit", "HEAD", "--rerun"),
      there("gate", "--require-review"),
      there("gate", "--commit", "HEAD", "--session", "a"),
    ])
    assert.deepEqual([commit.code, range.json.state, rerun.code, review.code, wrong.code], [0, "verified", 0, 1, 2])
    assert.match(commit.stdout, /unsigned/)
    assert.deepEqual(
      [second.git("status", "--porcelain"), existsSync(second.path(".parallax/.gitignore"))],
      ["", false],
    )
  })

  it("fails it after one altered byte, on a moved base, and for a merge with extra content", async () => {
    const { git, write, commit } = second
    const judged = async () => (await there("gate", "--commit", "HEAD")).code
    const keepNote = () => git(...NOTES, "copy", attested, "HEAD")
    git("checkout", "-q", "--detach", attested)
    write({ "src/add.js": WRONG })
    git("commit", "-a", "--amend", "--no-edit")
    keepNote()
    assert.equal(await judged(), 1)

    git("checkout", "-q", "--detach", start)
    write({ "other.txt": "" })
    commit()
    git("cherry-pick", attested)
    keepNote()
    assert.equal(await judged(), 1)

    git("checkout", "-q", "--detach", start)
    git("merge", "--no-ff", "-m", "Merge", attested)
    assert.equal(await judged(), 0)
    write({ "src/add.js": `${FIXED} ` })
    git("commit", "-a", "--amend", "--no-edit")
    assert.equal(await judged(), 1)
  })

  it("sees through a forged note with --rerun, and tells GitHub where", async () => {
    const { git } = second
    git("checkout", "-q", "--detach", start)
    second.write({ "src/add.js": WRONG })
    second.commit()
    const forged = git(...NOTES, "show", attested)
      .replace(attested, git("rev-parse", "HEAD"))
      .replace(git("rev-parse", `${attested}^{tree}`), git("rev-parse", "HEAD^{tree}"))
    git(...NOTES, "add", "-m", forged)
    assert.equal((await there("gate", "--commit", "HEAD")).code, 0)
    const GITHUB_STEP_SUMMARY = join(tempDir(), "summary.md")
    const args = ["gate", "--rerun", "--github"]
    const { code, stdout } = await parallax(second.root, args, { ...stranger, GITHUB_STEP_SUMMARY })
    assert.equal(code, 1)
    assert.match(
      stdout,
      /^::stop-commands::(\S+)\n[^]*\n::\1::\n[^]*^::error title=Parallax,file=test\/add.test.js,line=5::/m,
    )
    assert.match(readFileSync(GITHUB_STEP_SUMMARY, "utf8"), /Parallax: Failed[^]*Failures\n\n- adds/)
  })

  it("merges two people's notes, and keeps no other ref", async () => {
    await author.change({ "src/more.js": "" })
    author.project.commit()
    await author.attested()
    assert.equal((await here("attestations", "push")).code, 0)
    const refs = () => second.git("for-each-ref", "--format=%(refname)")
    const before = refs()
    assert.equal((await there("attestations", "push")).code, 0)
    assert.deepEqual([remote.git(...NOTES, "list").split("\n").length, refs()], [5, before])
    assert.equal((await here("attestations", "fetch")).code, 0)
    assert.equal(author.project.git(...NOTES, "list"), remote.git(...NOTES, "list"))
    assert.equal((await here("attestations", "fetch", join(tempDir(), "none"))).code, 2)
  })

  it("has a pre-push hook that warns, never blocks, and replaces no hook", async () => {
    const { project } = author
    const push = (...refs) => execa("git", ["push", "origin", ...refs], { cwd: project.root })
    project.write({ ".git/hooks/pre-push": "mine" })
    const kept = await here("pre-push", "--install")
    assert.deepEqual([kept.code, project.read(".git/hooks/pre-push")], [1, "mine"])
    project.write({ ".git/hooks/pre-push": null })
    assert.equal((await here("pre-push", "--install")).code, 0)
    assert.doesNotMatch((await push("main")).stderr, /warning/)
    project.commit("Unchecked")
    assert.match((await push("main", "main:topic")).stderr, /1 commit for main[^]*Unchecked[^]*1 commit for topic/)
    assert.equal(remote.git("rev-parse", "main"), author.id())
    assert.doesNotMatch((await push(":topic")).stderr, /Parallax/)
  })
})
