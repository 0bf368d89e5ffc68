import assert from "node:assert/strict"
import { Workspace } from "../../src/core/journal/workspace"
import { resetRole, setRole } from "../../src/features/packs/models/roles"
import "../support/engine"
import { makeProject } from "../support/project"

const FILE = ".parallax/models.json"

describe("the models of roles", () => {
  it("are reset with every comment and trailing comma left in place", async () => {
    const file = (...rows) => ['{ "roles": {', ...rows, "}, }"].join("\r\n")
    const first = '  "parallax": { "model": "a/b" }, // cheap'
    const project = makeProject({ [FILE]: file(first, "  // another vendor", '  "horizon": { "model": "c/d", },') })
    const workspace = new Workspace(project.root)
    await resetRole(workspace, "project", "horizon")
    assert.equal(project.read(FILE), file(first, "  // another vendor"))
    await resetRole(workspace, "project")
    assert.equal(project.read(FILE), file("  // cheap", "  // another vendor"))
  })

  it("are not changed for all projects by a change for the home folder", async () => {
    const text = '{ "roles": { "parallax": { "model": "a/b" } } }'
    const home = makeProject({ [FILE]: text }, { git: false })
    const workspace = new Workspace(home.root)
    workspace.paths.home = workspace.paths.state
    await assert.rejects(setRole(workspace, "project", "parallax", { model: "c/d" }), { status: "ESCALATE" })
    await assert.rejects(resetRole(workspace, "project"), { status: "ESCALATE" })
    assert.equal(home.read(FILE), text)
  })
})
