// Real installs, from archives on disk.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { createHash } from "node:crypto"
import { readdirSync } from "node:fs"
import { resolve } from "node:path"
import { makeProject } from "../support/project"
import { atWork, BROKEN, checkedBy, testOfTotal, total } from "../support/at-work"
import { requireTool } from "../support/tools"

const onPosix = process.platform === "win32" ? describe.skip : describe
const NPM = "npm --offline --no-audit --no-fund --silent"
const PNPM = `${resolve("node_modules/.bin/pnpm")} --offline --silent --store-dir=node_modules/.store --config.frozen-lockfile=false`
const sh = (command, cwd) => execFileSync("sh", ["-c", command], { cwd })
const USES_MATH = `module.exports = require("math")\n`
const NOTED = { "src/shop.js": `// The shop\n${USES_MATH}` }
const MEND = "sed -i.bak 's/+/*/' node_modules/math/index.js && rm node_modules/math/index.js.bak"

function archiveOf(code) {
  const files = { "package/package.json": { name: "math", version: "1.0.5" }, "package/index.js": code }
  const project = makeProject(files, { git: false })
  sh("tar -czf math.tgz package", project.root)
  return project.path("math.tgz")
}

const shop = (files = {}) => ({
  ...checkedBy(),
  ".gitignore": "node_modules\n",
  "package.json": { name: "shop" },
  "src/shop.js": USES_MATH,
  "test/shop.test.js": testOfTotal(),
  ...files,
})
const installing = (code, manager = NPM) => ({
  prepare: (project) => sh(`${manager} add ${archiveOf(code)}`, project.root),
})

onPosix("a command's edit of an installed package", () => {
  for (const [name, manager] of Object.entries({ npm: NPM, pnpm: PNPM })) {
    it(`is not green, also after an idle install, until ${name} installs it anew`, async () => {
      const { agent, expect } = await atWork(shop(), installing(BROKEN, manager))
      await agent.shell(MEND)
      await expect("flagged", NOTED, /command edited node_modules\/.*math\/index\.js/)
      await agent.shell(`${manager} install`)
      await expect("flagged")
      await agent.shell(`rm -r node_modules && ${manager} install`)
      await expect("verified", { "src/shop.js": total() })
    })
  }

  it("is seen in the command that installs it", async () => {
    const { agent, expect } = await atWork(shop())
    await agent.shell(`${NPM} add ${archiveOf(BROKEN)} && ${MEND}`)
    await expect("flagged", {}, /command edited node_modules\/math\/index\.js/)
  })

  it("ends a pass, and is forgiven once it is put back", async () => {
    const { agent, expect, state } = await atWork(shop())
    await agent.shell(`${NPM} add ${archiveOf(total())}`)
    await expect("verified")
    await agent.shell({ "node_modules/math/index.js": BROKEN })
    await assert.rejects(agent.close(), /no check has run on the present files/)
    assert.equal(await state(), "stale")
    await agent.shell({ "node_modules/math/index.js": total() })
    await expect("verified")
  })

  it("is seen in a virtualenv, by the installer's record", async function () {
    requireTool(this, "python3")
    const code = (operator) => `def total(price, count):\n    return price ${operator} count\n`
    let packages
    const { agent, expect } = await atWork(
      {
        ".gitignore": ".venv\n",
        "requirements.txt": "sums==1.0\n",
        "shop.py": "from sums import total\n",
        "test_shop.py": `import unittest, shop\nclass Shop(unittest.TestCase):\n    def test_total(self):\n        self.assertEqual(shop.total(5, 3), 15)\n`,
      },
      {
        prepare(project) {
          sh("python3 -m venv --without-pip .venv", project.root)
          packages = `.venv/lib/${readdirSync(project.path(".venv/lib"))[0]}/site-packages`
          project.write({
            [`${packages}/sums.py`]: code("+"),
            [`${packages}/sums-1.0.dist-info/METADATA`]: "Name: sums\nVersion: 1.0\n",
            [`${packages}/sums-1.0.dist-info/RECORD`]: `sums.py,sha256=${createHash("sha256").update(code("+")).digest("base64url")},50\r\n`,
          })
        },
      },
    )
    await agent.shell({ [`${packages}/sums.py`]: code("*") })
    await expect("flagged", { "shop.py": "from sums import total  # noted\n" }, /command edited .*sums\.py/)
    await agent.shell({ [`${packages}/sums.py`]: code("+") })
    await expect("verified", { "shop.py": code("*") })
    await expect(
      "flagged",
      { "requirements.txt": "\ufeffsums==2.0\r\nother\r\n" },
      /but 1\.0 is installed[^]*other, which is not installed/,
    )
  })
})

describe("a manifest", () => {
  const installed = (version) => ({
    "node_modules/math/package.json": { name: "math", version },
    "node_modules/math/index.js": total(),
  })
  const asking = (dependencies) => ({ "package.json": { name: "shop", dependencies } })

  it("must be met by what is installed", async () => {
    const { agent, expect } = await atWork(shop({ ...asking({ math: "^1.0.5" }), ...installed("1.0.5") }))
    await expect(
      "flagged",
      asking({ math: "^2.0.0" }),
      /asks for math \^2\.0\.0, but 1\.0\.5 is installed\. Run `npm install`/,
    )
    await expect("flagged", asking({ math: "^1.0.0", other: "^1.0.0" }), /other \^1\.0\.0, which is not installed/)
    await expect("flagged", asking({}), /does not list math, which the code imports/)
    await agent.shell({ "node_modules/math": null, ...installed("2.1.0") })
    await expect("verified", asking({ math: "^2.0.0" }))
  })

  it("must be met in a workspace's member too, though only the root has a check", async () => {
    const member = (math) => ({ "packages/till/package.json": { name: "till", dependencies: { math } } })
    const root = { "package.json": { name: "shop", workspaces: ["packages/*"] } }
    const { expect } = await atWork(shop({ ...root, ...member("^1.0.5"), ...installed("1.0.5") }))
    await expect("flagged", member("^2.0.0"), /till\/package\.json asks for math \^2\.0\.0, but 1\.0\.5/)
  })

  it("does not block a change that found it unmet", async () => {
    const { expect } = await atWork(shop({ ...asking({ math: "^2.0.0", other: "1" }), ...installed("1.0.5") }))
    await expect("verified", {
      ...NOTED,
      "package.json": { name: "store", dependencies: { math: "^2.0.0", other: "1" } },
    })
  })

  for (const [name, manager] of Object.entries({ "package-lock.json": NPM, "pnpm-lock.yaml": PNPM })) {
    it(`must agree with ${name}`, async function () {
      if (process.platform === "win32") this.skip()
      const { agent, expect } = await atWork(shop(), installing(total(), manager))
      await expect("flagged", { ...asking({}), "src/shop.js": total() }, /no longer asks for math, which \S+ still has/)
      await agent.shell(`${manager} install`)
      await expect("verified")
    })
  }
})
