import { mkdirSync, readFileSync, symlinkSync } from "node:fs"
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { atWork, BROKEN, testOfTotal, TIDIED, total } from "../support/at-work"
import { tempDir } from "../support/project"

const onPosix = process.platform === "win32" ? describe.skip : describe
const CI = ".github/workflows/ci.yml"
const workflow = (...steps) =>
  `on: pull_request\njobs:\n  a:\n    steps:\n${steps.map((step) => `      - run: ${step}\n`).join("")}`
const SHOP = { "src/shop.js": total(), "test/shop.test.js": testOfTotal() }

onPosix("a step of CI that needs a package which is declared and not installed", () => {
  const manifest = (scripts = {}) => ({
    scripts: { test: "node --test", "test:spec": "node bin/spec.js", ...scripts },
    devDependencies: { "spec-runner": "1.0.0" },
  })
  const shop = (files = {}) => ({
    ...SHOP,
    "package.json": manifest(),
    [CI]: workflow("npm test", "npm run test:spec"),
    "bin/spec.js": 'require("spec-runner")\n',
    ...files,
  })

  it("is listed as not checked, and hides no failure of the main check", async () => {
    const { expect } = await atWork(shop())
    const listed = /Not checked: npm run test:spec \(spec-runner is not installed\)/
    await expect("verified", { "src/shop.js": TIDIED }, listed)
    await expect("failed", { "src/shop.js": BROKEN }, /^(?=.*multiplies)(?=.*Not checked)(?!.*Cannot find module)/s)
  })

  it("fails when the change brought the need", async () => {
    const { expect } = await atWork(shop({ "bin/spec.js": 'require("../src/rate")\n', "src/rate.js": "" }))
    await expect("failed", { "src/rate.js": 'require("spec-runner")\n' }, /Cannot find module 'spec-runner'/)
  })

  it("fails when it reports something new before it stops", async () => {
    const spec = 'if (require("../src/rate") !== 1) console.log("wrong rate")\nrequire("spec-runner")\n'
    const { expect } = await atWork(shop({ "bin/spec.js": spec, "src/rate.js": "module.exports = 1\n" }))
    await expect("failed", { "src/rate.js": "module.exports = 2\n" }, /wrong rate/)
  })

  it("fails when nothing declares the package", async () => {
    const { expect } = await atWork(shop({ "bin/spec.js": 'require("other-runner")\n' }))
    await expect("failed", { "src/shop.js": TIDIED }, /other-runner/)
  })

  it("fails when it is the main check", async () => {
    const scripts = { test: "node bin/spec.js", "test:spec": "node --test" }
    const { expect } = await atWork(shop({ "package.json": manifest(scripts) }))
    await expect("failed", { "src/shop.js": TIDIED }, /Cannot find module 'spec-runner'/)
  })

  it("is listed for a Python package too", async () => {
    const { expect } = await atWork(
      shop({
        "package.json": manifest({ "test:spec": "python3 bin/spec.py" }),
        "bin/spec.py": "import spec_runner\n",
        "requirements-dev.txt": "spec-runner>=1\n",
      }),
    )
    await expect("verified", { "src/shop.js": TIDIED }, /npm run test:spec \(spec_runner is not installed\)/)
  })
})

onPosix("a lockfile of a package manager that is not installed", () => {
  it("gives way to the one with which CI runs the tests", async () => {
    const bin = join(tempDir("parallax-bin-"), "bin")
    mkdirSync(bin)
    for (const name of ["node", "npm", "sh", "git"])
      symlinkSync(execFileSync("which", [name], { encoding: "utf8" }).trim(), join(bin, name))
    const files = { ...SHOP, "package.json": { scripts: { test: "node --test" } }, "bun.lockb": "" }
    const { expect } = await atWork({ ...files, [CI]: workflow("bun install", "npm test") }, { env: { PATH: bin } })
    await expect("failed", { "src/shop.js": BROKEN }, /fail, npm run test/)
  })
})

onPosix("a package whose ignored entry point lies among its sources", () => {
  const shop = (scripts) => ({
    ".gitignore": "built.js\nbuilds.log\n",
    "package.json": { scripts: { test: "node --test", ...scripts } },
    "math/package.json": { name: "math", main: "built.js" },
    "math/index.js": total(),
    "math/built.js": total(),
    "test/shop.test.js": testOfTotal("../math"),
  })
  const BUILD = "cp math/index.js math/built.js"

  it("is built before the tests", async () => {
    const { expect } = await atWork(shop({ build: BUILD }))
    await expect("failed", { "math/index.js": BROKEN }, /multiplies/)
    await expect("verified", { "math/index.js": TIDIED })
  })

  it("is not built twice when the check calls its part of the build", async () => {
    const { expect, project } = await atWork(
      shop({
        build: "npm run build:math && npm run build:docs",
        "build:math": `sh math/count.sh && ${BUILD}`,
        "build:docs": "ls docs/",
        pretest: "npm run build:math",
      }),
    )
    await expect("failed", { "math/count.sh": "echo built >>builds.log\n", "math/index.js": BROKEN }, /multiplies/)
    assert.equal(readFileSync(project.path("builds.log"), "utf8"), "built\n")
  })
})
