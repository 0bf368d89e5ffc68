import { mkdirSync, symlinkSync } from "node:fs"
import { atWork, BROKEN, checkedBy, testOfTotal, TIDIED, total } from "../support/at-work"

const onPosix = process.platform === "win32" ? describe.skip : describe
const BUILD = "mkdir -p dist && cp src/* dist"
const shop = (build, files = {}) => ({
  ".gitignore": "dist\nnode_modules\n",
  "package.json": { name: "shop", scripts: { build, test: "node --test" } },
  "src/shop.js": total(),
  "dist/shop.js": total(),
  "test/shop.test.js": testOfTotal("../dist/shop"),
  ...files,
})

onPosix("tests that load ignored build output", () => {
  it("run on a new build", async () => {
    const { expect } = await atWork(shop(BUILD))
    await expect("failed", { "src/shop.js": BROKEN }, /multiplies/)
    await expect("verified", { "src/shop.js": TIDIED })
  })

  it("do not run when the build fails", async () => {
    const { expect } = await atWork(shop(`node --check src/shop.js && ${BUILD}`))
    await expect("failed", { "src/shop.js": "(" }, /fail, npm run build/)
  })

  it("are not green when nothing builds it", async () => {
    const { expect } = await atWork(shop(undefined))
    await expect("flagged", { "src/shop.js": BROKEN }, /passes only with what lies in dist.*Have the check build it/)
  })

  it("are green when the check builds it in a way of its own", async () => {
    const files = { ...checkedBy("sh check.sh"), "check.sh": `${BUILD} && node --test\n` }
    const { expect } = await atWork(shop(undefined, files))
    await expect("verified", { "src/shop.js": TIDIED })
  })

  it("are not green on an edit that an incremental build keeps, until it is built anew", async () => {
    const { agent, expect } = await atWork(shop("mkdir -p dist && cp -u src/* dist"))
    await agent.edit({ "src/shop.js": BROKEN })
    await agent.shell({ "dist/shop.js": TIDIED })
    await expect("flagged", {}, /passes only with what lies in dist.*Delete it/)
    await agent.shell("rm -r dist")
    await expect("failed")
  })

  it("are not green on the output of a source that is gone", async () => {
    const { expect } = await atWork(shop(BUILD))
    await expect("flagged", { "src/shop.js": null, "src/store.js": total() }, /passes only with what lies in dist/)
  })

  const workspace = {
    ".gitignore": "dist\nnode_modules\n",
    "package.json": { name: "all", workspaces: ["packages/*"] },
    "packages/math/package.json": { name: "math", main: "dist/shop.js", scripts: { build: BUILD } },
    "packages/math/src/shop.js": total(),
    "packages/app/package.json": { name: "app", dependencies: { math: "*" }, scripts: { test: "node --test" } },
    "packages/app/test/shop.test.js": testOfTotal("math"),
  }
  function prepare(project) {
    mkdirSync(project.path("node_modules"))
    symlinkSync("../packages/math", project.path("node_modules/math"))
  }

  it("run on a new build of another package, which a new export needs too", async () => {
    const { expect } = await atWork({ ...workspace, "packages/math/dist/shop.js": total() }, { prepare })
    await expect("failed", { "packages/math/src/shop.js": BROKEN })
    await expect("verified", {
      "packages/math/src/shop.js": `${total()}exports.tax = 2\n`,
      "packages/app/test/tax.test.js": `require("node:test")("taxes", () => require("assert").equal(require("math").tax, 2))\n`,
    })
  })

  it("have a package built that never was", async () => {
    const { expect } = await atWork(workspace, { prepare })
    await expect("verified", { "packages/math/src/shop.js": TIDIED })
  })
})
