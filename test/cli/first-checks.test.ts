import assert from "node:assert/strict"
import { parallax } from "../support/cli"
import { makeProject, tempDir } from "../support/project"

describe("the first `parallax verify`", () => {
  it("lists the checks that it found, and every run says what was not checked", async () => {
    const { root } = makeProject({
      "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
      "a.test.js": 'require("node:test")("passes", () => {})\n',
      ".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    steps:\n      - run: npx eslint --fix .\n",
    })
    const env = { PARALLAX_HOME: tempDir("parallax-home-") }
    const first = await parallax(root, ["verify"], env)
    assert.equal(first.code, 0, first.stderr)
    assert.match(first.stdout, /^Checks found .*config\.json\):\n {2}npm run test\nReceipt/)
    const { stdout } = await parallax(root, ["verify"], env)
    assert.match(stdout, /^Receipt .*\nNot checked: eslint --fix \. \(it rewrites files\)\./)
  })
})
