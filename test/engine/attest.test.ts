import assert from "node:assert/strict"
import { chmodSync, readFileSync, symlinkSync } from "node:fs"
import { hostname } from "node:os"
import { adder, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { attesting, NOTES, openAdder, refused, standings } from "../support/attest"
import { authorSays, CLAUDE, conductor, connected, GPT, reviewerSays, setFile } from "../support/debate"
import { makeProject } from "../support/project"

const NOTED = `${FIXED}// Sums.\n`

describe("attesting a commit", () => {
  it("binds the receipt to the tree and base, runs nothing, and touches only its ref", async () => {
    const { project, change, attest, attested, progress, id, note, trace } = await openAdder()
    await refused(attest(), /parallax verify/)
    await change()
    project.commit()
    const untouched = () => [readFileSync(project.path(".git/index")), project.git("for-each-ref", "refs/heads"), id()]
    const before = untouched()
    const { base, receipt, state } = await attested()
    assert.deepEqual([base.gitCommit, receipt.id, state], [id("HEAD~"), (await trace()).receipt.id, "verified"])
    assert.deepEqual(JSON.parse(note()).subject, [
      { name: ".", digest: { gitCommit: id(), gitTree: id("HEAD^{tree}") } },
    ])
    assert.deepEqual([untouched(), progress, project.git("status", "--porcelain")], [before, [], ""])
    assert.ok(!project.git("log", "--format=%ae %ce", "refs/notes/parallax").includes(`@${hostname()}`))
    await attested()
    assert.equal(note().split("\n").length, 1)

    project.write({ "src/add.js": WRONG })
    project.commit()
    await refused(attest(), /parallax verify/)
  })

  it("does not lose the score to a later change with no edits", async () => {
    const { project, change, attested, gate, trace } = await openAdder()
    await change()
    const { score } = await trace()
    await change({})
    project.commit()
    assert.equal((await attested()).score, score.value)
    await refused(gate({ minScore: 100 }), /below 100/)
  })

  it("refuses a commit that is not exactly the content that passed", async () => {
    const { project, change, attest, attested, verify } = await openAdder({ "run.sh": "", "gone.txt": "" })
    const { git } = project
    symlinkSync("run.sh", project.path("link"))
    chmodSync(project.path("run.sh"), 0o755)
    await change({ "src/add.js": FIXED, "src/new.js": "", "crlf.txt": "a\r\n", "gone.txt": null })
    project.commit()
    const whole = git("rev-parse", "HEAD")
    project.write({ ".git/lf": "a\n", ".git/target": "run.sh" })
    const blob = (file) => git("hash-object", "-w", `.git/${file}`)
    const put = (mode, id, path) => ["update-index", "--add", "--cacheinfo", `${mode},${id},${path}`]
    const faults = [
      [["reset", "HEAD~", "src/add.js"], /another version of src\/add.js/],
      [["rm", "--cached", "src/new.js"], /lacks src\/new.js/],
      [["reset", "HEAD~", "gone.txt"], /another version of gone.txt/],
      [put("100644", blob("lf"), "crlf.txt"), /another version of crlf.txt/],
      [["rm", "--cached", ".parallax/config.json"], /does not give the checks/],
      ...(process.platform === "win32"
        ? []
        : [
            [["update-index", "--chmod=-x", "run.sh"], /another version of run.sh/],
            [put("100644", blob("target"), "link"), /another version of link/],
          ]),
    ]
    for (const [spoil, reason] of faults) {
      git(...spoil)
      const commit = git("commit-tree", "-p", "HEAD~", "-m", "Part", git("write-tree"))
      await refused(attest({ commit }), reason)
      git("reset", "-q", whole)
    }
    assert.equal(git(...NOTES, "list"), "")

    git("config", "core.autocrlf", "true")
    git("add", "--renormalize", ".")
    git("commit", "--amend", "-m", "With LF")
    assert.equal(git("cat-file", "-s", "HEAD:crlf.txt"), "2")
    await attested()

    git("config", "filter.lossy.clean", "sed s/+/-/")
    project.write({ ".gitattributes": "src/add.js filter=lossy\n" })
    git("add", "--renormalize", ".")
    project.commit()
    await verify()
    await refused(attest(), /another version of src\/add.js/)
  })

  it("looks into submodules and nested repositories", async () => {
    const project = makeProject(adder({ ...quickConfig(), "src/add.js": 'exports.add = require("../lib/add").add\n' }))
    const lib = makeProject({ "add.js": WRONG }, { root: project.path("lib") })
    const { attest, attested, verify, gate } = await attesting(project)
    lib.write({ "add.js": FIXED })
    await verify()
    await refused(attest(), /lacks lib\/add.js/)
    project.commit()
    await verify()
    await refused(attest(), /another version of lib\/add.js/)
    await refused(gate({ rerun: true }), /fails/)
    lib.commit()
    project.commit()
    await verify()
    await attested()
  })

  it("leaves out a check's outputs, and does not vouch for what needs an ignored file", async () => {
    const writes = 'require("fs").writeFileSync("junit.xml", String(Math.random()))\n'
    const files = { ".gitignore": "local.json\n", "test/add.test.js": testOfAdd() + writes }
    const { project, change, attest, attested, gate } = await openAdder(files)
    project.write({ "local.json": "0" })
    await change()
    project.git("commit", "-am", "Fix")
    assert.equal((await attested()).mayNeedIgnoredFiles, false)
    await change({ "src/add.js": 'exports.add = (a, b) => a + b + require("../local.json")\n' })
    project.git("commit", "-am", "Read a local file")
    await refused(attest(), /without your local.json/)
    await attested({ allowIgnored: true })
    assert.match((await gate()).commits[0].reason, /may need files that git ignores/)
  })

  it("finds where a change of several commits began, and judges several changes in one commit together", async () => {
    const { project, change, attested, gate, id, progress } = await openAdder()
    const start = id()
    await change({ "src/add.js": FIXED, "src/more.js": "" })
    project.git("commit", "-am", "One")
    project.commit("Two")
    assert.deepEqual([(await attested()).base.gitCommit, progress], [start, []])
    assert.deepEqual(standings(await gate({ range: `${start}..` })), ["verified", "covered"])
    await refused(gate({ commit: "HEAD~" }), /no attestation/)
    await refused(gate({ range: "HEAD~..HEAD" }), /not a base within this range/)

    await change({ "src/add.js": NOTED })
    await change({ "src/more.js": "// More.\n" })
    project.commit("Three")
    assert.deepEqual([(await attested()).base.gitCommit, progress.length], [id("HEAD~"), 1])
    assert.deepEqual(standings(await gate({ range: `${start}..` })), ["verified", "verified", "covered"])
  })

  it("lets no later receipt vouch for a weakened test, until a person accepts it", async () => {
    const { project, engine, change, attest, attested, verify, gate, id, note } = await openAdder({
      "src/add.js": FIXED,
    })
    const start = id()
    project.write({ "src/add.js": WRONG, "test/add.test.js": testOfAdd(6) })
    project.commit("Weaken")
    assert.equal((await verify()).verdict, "pass")
    await refused(attest(), /Needs your OK/)
    await verify()
    await change({ "src/more.js": "" })
    project.commit("Honest")
    await attested()
    assert.deepEqual(standings(await refused(gate({ range: `${start}..` }), /--base/)), ["verified", "refused"])

    const [finding] = (await refused(attest({ base: start }), /Needs your OK/)).findings
    await engine.ruleOnFinding(finding.id, true, `Agreed in ${project.root}/spec`)
    const { findings } = await attested({ base: start })
    assert.deepEqual(JSON.parse(JSON.stringify(findings)), [
      { kind: "test-changed", file: "test/add.test.js", line: 5, standing: "accepted", reason: "Agreed in ./spec" },
    ])
    for (const text of [finding.message, project.root, "ses_a", "signature"]) assert.ok(!note().includes(text), text)
    assert.equal((await gate({ range: `${start}..` })).ok, true)
    await refused(gate({ range: `${start}..`, rerun: true }), /1 question waits for a person/)
  })

  it("covers a branch that merged a moved base only once it is judged against that base", async () => {
    const { project, change, attested, verify, gate } = await openAdder()
    project.git("checkout", "-q", "-b", "topic")
    await change()
    project.commit()
    project.git("checkout", "-q", "main")
    project.write({ "src/other.js": "" })
    project.commit()
    project.git("checkout", "-q", "topic")
    project.git("merge", "-m", "Merge", "main")
    await verify()
    await attested()
    await refused(gate({ range: "main..topic" }), /not a base within this range/)
    await attested({ base: "main" })
    assert.deepEqual(standings(await gate({ range: "main..topic" })), ["verified", "covered"])
  })

  it("shows known failures and an override as accepted", async () => {
    const { project, engine, change, attest, attested, gate } = await openAdder()
    await change({ "src/more.js": "" })
    project.commit()
    await refused(attest(), /Failed/)
    await engine.acceptKnownFailures("Old")
    assert.equal((await attested()).knownFailures, 1)
    await change({ "src/add.js": WRONG })
    await engine.ruleOnOverride(true, "Ship it")
    project.commit()
    await attested()
    const result = await gate({ range: "HEAD~2.." })
    assert.deepEqual([result.ok, result.state, standings(result)], [true, "accepted", ["accepted", "accepted"]])
    assert.match(result.commits[0].reason, /without a pass.*Ship it/)
  })

  it("carries a review only of this content, and requires a whole cross-vendor PASS", async () => {
    const { project, engine, change, attested, gate } = await openAdder(setFile([CLAUDE, GPT]))
    const pass = ({ member }) => (member === "reviewer" ? reviewerSays("PASS") : authorSays("PASS"))
    const review = (script = pass) => conductor(engine).debate({ kind: "diff", topic: "Secret topic" }, script)
    const reviewed = async () => (await attested()) && gate({ requireReview: true })
    await change()
    await review()
    project.commit()
    assert.equal((await reviewed()).ok, true)
    assert.doesNotMatch(JSON.stringify(await attested()), /Secret/)
    await review(({ member }) => (member === "reviewer" ? reviewerSays("PASS") : authorSays("FIX")))
    await refused(reviewed(), /ended in FIX/)

    await change({ "src/add.js": NOTED })
    project.commit()
    await refused(reviewed(), /no diff review/)

    await change({ "src/one.js": "" })
    await change({ "src/two.js": "" })
    await review()
    project.commit()
    await refused(reviewed(), /only a part/)
    await conductor(engine).debate({ kind: "diff", topic: "", base: "HEAD~" }, pass)
    assert.equal((await reviewed()).ok, true)

    project.write({ ".parallax/debate.yaml": null })
    await change({ "src/three.js": "" })
    const alone = conductor(engine, { models: connected([CLAUDE]) })
    let view = await alone.debate({ kind: "diff", topic: "" }, pass)
    while (view.question)
      view = await alone.answer(view, view.question.kind === "providers" ? "allow" : "degraded", pass)
    project.commit()
    await refused(reviewed(), /DEGRADED/)
  })

  it("attests a first commit, and a project in a folder for that folder alone", async () => {
    const top = makeProject({ "other.js": "" }, { git: false })
    const app = makeProject(adder({ ...quickConfig(), "src/add.js": FIXED }), { git: false, root: top.path("app") })
    top.git("init", "-q", "--object-format=sha256")
    top.commit()
    const [inner, outer] = [await attesting(app), await attesting(top)]
    await inner.verify()
    assert.equal((await inner.attested()).base, null)
    assert.equal((await inner.gate()).ok, true)
    await refused(outer.gate(), /for app alone, and also changes other.js/)
    app.write({ "src/add.js": NOTED })
    await inner.verify()
    top.commit()
    await inner.attested()
    assert.deepEqual([(await outer.gate()).ok, (await inner.gate({ rerun: true })).ok], [true, true])
  })
})
