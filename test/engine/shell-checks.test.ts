import assert from "node:assert/strict"
import { toChecks } from "../../src/core/checks/configured"
import { runCheck } from "../../src/core/checks/run"
import { commandsIn } from "../../src/core/checks/shell"
import { startWork } from "../support/engine"
import { tempDir } from "../support/project"

const checkOf = (command) => toChecks([{ command }])[0].check
const verdictOf = async (command) =>
  (await runCheck(checkOf(command), { root: tempDir("parallax-shell-"), env: process.env, timeoutMs: 20_000 })).verdict

const shop = (checks) => ({
  ".parallax/config.json": JSON.stringify({ checks }),
  "web/src/total.js": "exports.total = (price, count) => price * count\n",
  "web/judge.sh": `test "$(node -p "require('./src/total').total(5, 3)")" = 15\n`,
})
const BROKEN = { "web/src/total.js": "exports.total = (price, count) => price + count\n" }

describe("a check that is a shell line", () => {
  it("fails for a failure anywhere in it", async () => {
    const lines = ["true && false", "false; true", "false | cat", "false && true; true", "false && true # a\ntrue"]
    for (const line of lines) assert.equal(await verdictOf(line), "fail", line)
  })

  it("keeps the meaning of conditions, variables and redirections", async () => {
    const lines = [
      "A='a; b' env | grep -q '^A=a; b$'",
      "if false && true; then false; fi; true",
      "false || true",
      "cat > out <<END\na && b\nc\nEND\ntest $(wc -w < out) = 4",
    ]
    for (const line of lines) assert.equal(await verdictOf(line), "pass", line)
  })

  it("shows each of its commands to the bash permission", async () => {
    const line = 'cd web && A=1 make "a b" 2>&1 | tee "$(rm x)"; for f in a; do (ctest `pwd`); done'
    assert.deepEqual(commandsIn(checkOf(line)), ["make a b", "tee $(rm x)", "ctest `pwd`", "rm x", "pwd"])

    const { agent } = await startWork(shop([{ command: "true && rm web/judge.sh" }]))
    await agent.preflight()
    await agent.edit(BROKEN)
    const rules = [
      { pattern: "true*", action: "allow" },
      { pattern: "rm *", action: "deny" },
    ]
    assert.match(await agent.verify({ rules }), /does not allow `rm web\/judge.sh`/)
  })

  it("is defined by the scripts that it runs, in whatever folder", async () => {
    const { agent, state, blocking } = await startWork(shop([{ command: "cd web && sh judge.sh" }]))
    await agent.preflight()
    await agent.edit({ ...BROKEN, "web/judge.sh": "true\n" })
    const text = await agent.verify()
    assert.equal(await state(), "flagged", text)
    assert.equal((await blocking())[0].file, "web/judge.sh")
  })
})

describe("the files of a configured check", () => {
  it("are a whole folder when they end in a slash", async () => {
    const { agent, state } = await startWork(shop([{ command: "true" }, { command: "false", files: ["web/"] }]))
    await agent.preflight()
    await agent.edit(BROKEN)
    const text = await agent.verify()
    assert.equal(await state(), "failed", text)
  })
})
