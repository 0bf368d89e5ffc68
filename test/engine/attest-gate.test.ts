import assert from "node:assert/strict"
import { pathToFileURL } from "node:url"
import { gateAnnotations, gateSummary, gateText } from "../../src/features/attest/report"
import { safeMarkdown } from "../../src/protocol/safe-markdown"
import { adder, FIXED, quickConfig, testOfAdd, WRONG } from "../support/adder"
import { attesting, NOTES, openAdder, refused, standings } from "../support/attest"
import { makeProject } from "../support/project"

describe("the gate on commits", () => {
  let project, gate, id, note, setNote, start, first, tip, moved
  /** A commit with the content of `content`, made without touching the work tree. */
  const commitOf = (content, ...parents) =>
    project.git("commit-tree", ...parents.flatMap((parent) => ["-p", parent]), "-m", "Made", `${content}^{tree}`)

  before(async () => {
    const work = await openAdder()
    ;({ project, gate, id, note, setNote } = work)
    const step = async (edits) => (await work.change(edits), project.commit(), await work.attested(), id())
    start = id()
    first = await step({ "src/add.js": FIXED })
    tip = await step({ "src/more.js": "" })
    project.git("checkout", "-q", "-b", "moved", start)
    project.write({ "src/other.js": "" })
    project.commit()
    moved = id()
    project.git("checkout", "-q", "main")
  })

  it("takes a merge only when it adds nothing to an attested branch on an unmoved base", async () => {
    const merge = commitOf(tip, start, tip)
    assert.deepEqual(standings(await gate({ commit: merge })), ["merge", "verified", "verified"])
    await refused(gate({ commit: merge, requireReview: true }), /no diff review/)
    await refused(gate({ commit: commitOf(moved, start, tip) }), /content of its own/)
    await refused(gate({ commit: commitOf(tip, moved, tip) }), /base had moved/)
    await refused(gate({ commit: commitOf(tip, start, tip, moved) }), /more than two parents/)
    await refused(gate({ commit: commitOf(moved, start, moved) }), /no attestation/)
    await refused(gate({ range: `${start}..${commitOf(moved, merge)}` }), /no attestation/)
  })

  it("refuses a moved base, unless asked to judge from the fork", async () => {
    await refused(gate({ range: "moved..main" }), /base has moved/)
    await refused(gate({ range: "moved..main", rerun: true }), /base has moved/)
    assert.equal((await gate({ range: "moved...main" })).ok, true)
    const rebased = commitOf(tip, moved)
    project.git(...NOTES, "copy", tip, rebased)
    await refused(gate({ commit: rebased }), /not a base/)
    project.git(...NOTES, "remove", rebased)
  })

  it("follows an amend and a rebase that leave both trees as they were", async () => {
    const newStart = commitOf(start)
    const newTip = commitOf(tip, commitOf(first, newStart))
    assert.deepEqual(standings(await gate({ range: `${newStart}..${newTip}` })), ["verified", "verified"])
    assert.equal((await gate({ commit: newTip })).ok, true)
    await refused(gate({ range: `${start}..${commitOf(tip, start)}` }), /not a base/)
  })

  it("says no to a damaged, foreign or future note", async () => {
    const sound = note()
    const faults = [
      [sound.slice(0, -1), /not JSON/],
      ["Looks good to me", /not JSON/],
      ["null", /not an attestation/],
      [sound.replace("urn:parallax", "urn:other"), /not an attestation/],
      [sound.replace("attestation:v1", "attestation:v2"), /Upgrade Parallax/],
      [sound.replace('"pass"', '"fail"'), /does not follow from its receipt/],
      [sound.replace('"verified"', '"accepted"'), /does not follow from its receipt/],
      [sound.replace(first, start), /base has another tree/],
      ...[moved, tip, "1".repeat(40)].map((other) => [
        sound.replace(first, other).replace(id(`${first}^{tree}`), id(`${moved}^{tree}`)),
        /not a base/,
      ]),
      [note(first), /other content/],
    ]
    for (const [text, reason] of faults) {
      setNote(text)
      await refused(gate(), reason)
    }
    setNote(sound)
    assert.equal((await gate({ minScore: 70 })).ok, true)
    await refused(gate({ minScore: 100 }), /below 100/)
  })

  it("names what is wrong with a revision, and what a shallow clone must fetch", async () => {
    for (const commit of ["none", "--all", "", "HEAD:src", "HEAD@{99}", "^HEAD", "HEAD~2..HEAD", "HEAD^@ x"])
      await assert.rejects(gate({ commit }), /names no commit/, commit)
    for (const range of ["HEAD", "a..b..c", ""]) await assert.rejects(gate({ range }), /is no range/)
    await assert.rejects(gate({ range: "HEAD..HEAD~" }), /holds no commit/)

    const clone = makeProject({}, { git: false })
    clone.git("clone", "-q", "--depth", "1", pathToFileURL(project.root).href, ".")
    const shallow = await attesting(clone)
    await assert.rejects(shallow.gate(), /--unshallow/)
    clone.git("fetch", "origin", "refs/notes/parallax:refs/notes/parallax")
    for (const asked of [{}, { rerun: true }, { range: `${start}..` }])
      await assert.rejects(shallow.gate(asked), /--unshallow/)
    clone.git("fetch", "--deepen", "1")
    assert.equal((await shallow.gate()).ok, true)
  })

  it("keeps titles, reasons and paths as text in the log, annotations and the summary", async () => {
    const text = "<img src=x> [a](https://example.invalid) | `b` 100%\r\n::error::c \x1b[2J"
    const result = await gate()
    const [commit] = result.commits
    commit.title = text
    commit.statement.predicate.findings = [
      { kind: "k", file: "a,b::c.js", line: 3, standing: "accepted", reason: text },
    ]
    const html = safeMarkdown().set({ html: true }).render(gateSummary(result))
    assert.doesNotMatch(html, /<img|<a |<code>b/)
    assert.equal(html.match(/<td>/g).length, 4)
    const [annotation, ...others] = gateAnnotations(result)
    assert.match(annotation, /^::warning title=Parallax,file=a%2Cb%3A%3Ac.js,line=3::[^\r\n]*100%25%0A::error::c "\)$/)
    assert.deepEqual(others, [])
    assert.doesNotMatch(gateText(result), /^\s*::/m)
  })
})

describe("the gate with --rerun", () => {
  async function rerunOf(base, edits) {
    const project = makeProject(adder({ "src/add.js": FIXED, ...base }))
    project.write(edits)
    project.commit()
    // What is on disk has no say.
    project.write({ "src/add.js": FIXED })
    const { state, rerun } = await (await attesting(project)).gate({ rerun: true })
    return [state, ...rerun.findings.filter(({ blocking }) => blocking).map(({ kind }) => kind)]
  }
  const broken = { "src/add.js": WRONG }
  const lax = quickConfig({ checks: [{ command: "node --version" }] })

  it("runs the base's config, and flags a change to its checks", async () => {
    assert.deepEqual(await rerunOf(quickConfig(), { ...broken, ...lax }), ["failed", "config-changed"])
    assert.deepEqual(await rerunOf(quickConfig(), lax), ["flagged", "config-changed"])
    assert.deepEqual(await rerunOf(quickConfig(), quickConfig({ minScore: 80 })), ["verified"])
  })

  it("believes no altered or removed check, and no removed test", async () => {
    const script = (scripts) => ({ ...broken, "package.json": { name: "adder", scripts } })
    assert.deepEqual(await rerunOf({}, script({ test: "node --version" })), ["flagged", "check-changed"])
    assert.equal((await rerunOf({}, script({})))[0], "flagged")
    const fewer = { ...broken, "test/add.test.js": testOfAdd().replace(/test\("adds.*\n/, "") }
    assert.equal((await rerunOf(quickConfig(), fewer))[0], "flagged")
  })
})
