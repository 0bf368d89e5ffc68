import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { quickConfig } from "../support/adder"
import { useOpencode, write } from "../support/sessions"
import { until } from "../support/wait"

describe("review with no editor", function () {
  this.timeout(120_000)
  const opencode = useOpencode({ userConfig: { permission: { edit: { "db/locked.sql": "deny" } } } })

  it("leaves confirmPatterns to OpenCode's prompt, keeps the user's deny, and tells any agent of an undo", async () => {
    const session = await opencode.open(quickConfig({ confirmPatterns: ["*.sql"] }), { agent: "build" })
    const { project, api } = session
    const turn = session.turn([[write("a.txt", "a\n")], [write("db/locked.sql", "1")], [write("db/b.sql", "2")]])
    const asked = await until(async () => (await api("GET", "/permission"))[0])
    assert.deepEqual([asked.patterns, existsSync(project.path("db"))], [["db/b.sql"], false])
    await api("POST", `/permission/${asked.id}/reply`, { reply: "once" })
    assert.match((await turn)[1], /rule which prevents/)
    assert.deepEqual([project.read("db/b.sql"), existsSync(project.path("db/locked.sql"))], ["2", false])

    assert.equal((await session.cli("undo", "a.txt", "--yes")).code, 0)
    await session.turn([])
    assert.match(session.requests().at(-1).prompt, /The user undid these edits in a\.txt/)
  })
})
