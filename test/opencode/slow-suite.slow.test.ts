import assert from "node:assert/strict"
import { adder, FIXED, testOfAdd, WRONG } from "../support/adder"
import { bash, preflight, useOpencode, verify, write } from "../support/sessions"

const WAITS = 'test("waits", () => new Promise((resolve) => setTimeout(resolve, 8500)))\n'

describe("a slow suite in OpenCode", () => {
  const opencode = useOpencode()

  it("is not run by the agent's shell as well as by its verification", async function () {
    this.timeout(180_000)
    const files = { "test/add.test.js": testOfAdd() + WAITS, ".parallax/config.json": { autoVerify: "off" } }
    const session = await opencode.open(adder(files))
    const results = await session.turn([
      [preflight(), write("src/add.js", WRONG), verify],
      [write("src/add.js", FIXED), bash("npm test 2>&1 | tail -n 20")],
      [verify, bash("npm test"), bash("npm test")],
    ])
    const [before, verified, after, insisted] = results.slice(-4)
    assert.match(before, /Not run: call parallax_verify/)
    assert.match(verified, /State: verified/)
    assert.match(after, /Not run: it has passed on these very files/)
    assert.match(insisted, /pass 3/)
  })
})
