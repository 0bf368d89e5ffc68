import assert from "node:assert/strict"
import { pathToFileURL } from "node:url"
import { Engine } from "../../src/engine/engine"
import { reviewScript, runScript } from "../../src/engine/packs"
import { adder, FIXED, quickConfig, WRONG } from "../support/adder"
import { agentIn } from "../support/engine"
import { makeProject, tempDir } from "../support/project"

const env = process.env
const ROT13 = "tr a-zA-Z n-za-mN-ZA-M"

describe("files that git stores through a filter", () => {
  async function encrypted() {
    const repository = makeProject({ ".gitattributes": "app/**/*.js filter=crypt\n" })
    const project = makeProject({}, { git: false, root: repository.path("app") })
    project.write(adder(quickConfig()))
    for (const way of ["clean", "smudge"]) project.git("config", `filter.crypt.${way}`, ROT13)
    project.git("config", "filter.crypt.required", "true")
    project.commit()
    return { project, engine: await Engine.open(project.root) }
  }

  it("are judged and attested as a checkout has them", async () => {
    const { project, engine } = await encrypted()
    project.write({ "src/add.js": FIXED })
    project.git("add", "-A")
    project.write({ "src/add.js": WRONG })
    assert.equal(
      (await engine.judgeStaged({ env })).reason,
      "The staged content passes its check, judged against HEAD.",
    )
    project.git("checkout", ".")
    assert.deepEqual((await engine.verify({ env })).files, ["src/add.js"])
    project.commit()
    assert.equal((await engine.attestations.attest({ env })).ok, true)
  })

  it("name the file and the filter when that fails", async () => {
    const { project, engine } = await encrypted()
    project.git("config", "filter.crypt.smudge", "false")
    await assert.rejects(engine.judgeStaged({ env }), /(src\/add|test\/add\.test)\.js.*filter "crypt"/)
  })
})

describe("an approved script", () => {
  it("runs as it was approved when a checkout gives it other line ends", async () => {
    const script = ".parallax/scripts/hi.sh"
    const project = makeProject({ [script]: "echo one\necho two\n" })
    const { workspace } = await Engine.open(project.root)
    await (await reviewScript(workspace, "hi.sh")).approve()
    const run = () => runScript(workspace, { name: "hi.sh", args: [], env, signal: new AbortController().signal })
    project.write({ [script]: "echo one\r\necho two\r\n" })
    assert.equal(await run(), "one\ntwo")
    project.write({ [script]: "echo one\r\necho three\r\n" })
    await assert.rejects(run(), /has changed since it was approved/)
  })
})

describe("a sparse clone without blobs", () => {
  async function sparseClone() {
    const origin = makeProject(adder({ ...quickConfig(), "far/away.txt": "far\n", "src/old.js": "// 1\n" }))
    origin.write({ "src/old.js": "// 2\n" })
    origin.commit()
    origin.git("config", "uploadpack.allowFilter", "true")
    const root = tempDir()
    origin.git("clone", "-q", "--filter=blob:none", "--sparse", pathToFileURL(origin.root).href, root)
    const project = makeProject({}, { git: false, root })
    project.git("sparse-checkout", "set", "src", "test", ".parallax")
    return { project, engine: await Engine.open(root) }
  }

  it("is verified and committed, and says why it cannot be attested", async () => {
    const { project, engine } = await sparseClone()
    const agent = agentIn(project, engine.agents)
    await agent.startTurn()
    await agent.preflight()
    await agent.edit({ "src/add.js": FIXED })
    assert.match(await agent.verify(), /State: verified/)
    await agent.close()
    await agent.endTurn()
    project.git("add", "-A")
    assert.equal((await engine.judgeStaged({ env })).ok, true)
    project.commit()
    await assert.rejects(engine.attestations.attest({ env }), /partial clone.*far\/away\.txt/)
  })

  it("names the cause where an old version was never fetched", async () => {
    const { project, engine } = await sparseClone()
    project.git("sparse-checkout", "disable")
    await assert.rejects(engine.attestations.gate({ env, rerun: true }), /partial clone.*src\/old\.js/)
    project.git("fetch", "--refetch", "--no-filter")
    assert.equal((await engine.attestations.gate({ env, rerun: true })).state, "failed")
  })
})
