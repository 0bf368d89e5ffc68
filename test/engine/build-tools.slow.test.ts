import assert from "node:assert/strict"
import { execSync } from "node:child_process"
import { readFileSync, utimesSync } from "node:fs"
import which from "which"
import { discoverChecks } from "../../src/core/checks/discover"
import { runCheck } from "../../src/core/checks/run"
import {
  csharpShop,
  csharpTest,
  javaShop,
  javaTest,
  MAVEN_BUILD,
  prepareDotnet,
  requireDebianPackages,
  startGradleRepository,
} from "../support/build-tools"
import { PATHS, requireBubblewrap } from "../support/confinement"
import { startWork } from "../support/engine"
import { makeProject, tempDir } from "../support/project"
import { requireTool } from "../support/tools"
import { snapshot } from "../unit/checks/snapshot"
import { outline } from "../unit/reports/recordings"

const [BUG, FIX] = ["price + count", "price * count"]

/** An agent at work on a machine of this kind. `verify` gives the state, the proof and what the agent is told. */
async function agentAt(files, env = {}, machine = "withOverlays") {
  const { agent, state, trace, project } = await startWork(files)
  await agent.preflight()
  async function verify(edits) {
    await agent.edit(edits)
    const told = await agent.verify({ env: { ...process.env, PATH: PATHS[machine](), ...env } })
    return { state: await state(), proof: (await trace()).receipts.at(-1).proof, told }
  }
  return {
    ...project,
    verify,
    async proves(edits) {
      const { state, proof, told } = await verify(edits)
      assert.deepEqual([state, proof], ["verified", "proven"], told)
    },
  }
}

/** Runs the project's check of tests alone, or the command that is given. */
async function runIn(files, root, env = {}, command = undefined) {
  const { checks } = await discoverChecks(snapshot(files), [], command && [{ command }])
  const check = checks.find(({ runsTests }) => runsTests)
  const run = await runCheck(check, { root, env: { ...process.env, ...env }, timeoutMs: 200_000 })
  const { tests, ...rest } = outline(run)
  return { ...run, ...rest, tests: tests.sort() }
}

const MULTIPLIES = "@Test void multiplies() { assertEquals(15, Shop.total(5, 3)); }"
const DOUBLES = "@Test void doubles() { assertEquals(4, Shop.total(2, 2)); }"

describe("Maven", function () {
  this.timeout(400_000)
  before(function () {
    requireBubblewrap(this)
    requireDebianPackages(this)
    requireTool(this, "mvn")
  })
  const SHOP = "core/src/main/java/shop/Shop.java"
  const CORE_TEST = "core/src/test/java/shop/ShopTest.java"
  const APP_TEST = "app/src/test/java/shop/AppTest.java"

  it("proves a fix across modules in a confined copy", async () => {
    const shop = await agentAt({ ...MAVEN_BUILD, [SHOP]: javaShop(BUG), [CORE_TEST]: javaTest("ShopTest", DOUBLES) })
    await shop.proves({ [SHOP]: javaShop(FIX), [APP_TEST]: javaTest("AppTest", MULTIPLIES) })
  })

  it("does not let an old failure excuse the module that it keeps from being built", async () => {
    const shop = await agentAt({
      ...MAVEN_BUILD,
      [SHOP]: javaShop(FIX),
      [CORE_TEST]: javaTest("ShopTest", '@Test void old() { fail("known"); }'),
      [APP_TEST]: javaTest("AppTest", MULTIPLIES),
    })
    const { state, told } = await shop.verify({ [SHOP]: javaShop(BUG) })
    assert.equal(state, "failed")
    assert.match(told, /app \.+ SKIPPED/)
  })

  it("takes nothing from an earlier build: no resource, class or report", async () => {
    const RATES = "core/src/main/resources/rates.txt"
    const files = {
      ...MAVEN_BUILD,
      [SHOP]: javaShop(FIX),
      [RATES]: "",
      [CORE_TEST]: javaTest(
        "ShopTest",
        '@Test void hasRates() { assertNotNull(Shop.class.getResource("/rates.txt")); }',
      ),
      "core/src/test/java/shop/GoneTest.java": javaTest("GoneTest", DOUBLES),
    }
    const { root, write, read } = makeProject({ ...files, "core/target/shop.jar": "mine" })
    assert.equal((await runIn(files, root)).run, "junit 2/0/0")

    const noDatabase = javaTest("SetUpTest", '@BeforeAll static void open() { throw new Error("no"); }', DOUBLES)
    write({ [RATES]: null, "core/src/test/java/shop/GoneTest.java": null })
    write({ "core/src/test/java/shop/SetUpTest.java": noDatabase })
    const { tests, failures } = await runIn(files, root)
    assert.deepEqual(tests, ["x SetUpTest > initializationError", "x ShopTest > hasRates"])
    assert.ok(failures.includes(`ShopTest > hasRates @ ${CORE_TEST}:5`), failures.join())
    assert.equal(read("core/target/shop.jar"), "mine")

    const skipped = await runIn(files, root, { MAVEN_OPTS: "-Dmaven.test.skip=true" })
    assert.deepEqual([skipped.verdict, skipped.run], ["pass", "maven 0/0/0"])
  })
})

describe("Gradle", function () {
  this.timeout(400_000)
  let build, env
  before(async function () {
    requireBubblewrap(this)
    requireDebianPackages(this)
    requireTool(this, "gradle")
    build = await startGradleRepository()
    env = { GRADLE_USER_HOME: tempDir() }
  })
  const SHOP = "src/main/java/shop/Shop.java"
  const TEST = "src/test/java/shop/ShopTest.java"

  it("proves a fix from the user's downloads, which a confined copy can only read", async () => {
    const files = { ...build, [SHOP]: javaShop(BUG), [TEST]: javaTest("ShopTest", DOUBLES) }
    const shop = await agentAt(files, env, "withoutOverlays")
    await shop.proves({ [SHOP]: javaShop(FIX), "src/test/java/shop/NewTest.java": javaTest("NewTest", MULTIPLIES) })
  })

  it("runs a test again whose input it does not know of, also under a script, and starts no lasting daemon", async () => {
    const price = 'java.nio.file.Files.readString(java.nio.file.Path.of("price.txt"))'
    const files = {
      ...build,
      Makefile: "test:\n\tgradle test\n",
      "price.txt": "5",
      [TEST]: javaTest("ShopTest", `@Test void costs() throws Exception { assertEquals("5", ${price}); }`),
    }
    const { root, write } = makeProject(files)
    const first = await runIn(files, root, env, "make test")
    assert.equal(first.verdict, "pass", first.output)
    assert.match(first.output, /single-use Daemon/)
    write({ "price.txt": "6" })
    const second = await runIn(files, root, env, "make test")
    assert.equal(second.verdict, "fail")
    assert.match(second.output, /ShopTest > costs\(\) FAILED/)
  })
})

describe("dotnet test", function () {
  this.timeout(400_000)
  let build, env
  before(function () {
    requireBubblewrap(this)
    requireTool(this, "dotnet")
    ;({ files: build, env } = prepareDotnet())
  })
  const SHOP = "Store/Shop.cs"
  const TEST = "Store.Tests/ShopTests.cs"
  const fact = (name, total, options = "") =>
    `[Fact${options}] public void ${name}() => Assert.Equal(${total}, Shop.Total(5, 3));`
  const RUNS = "[Fact] public void Runs() => Shop.Total(1, 1);"
  const MODES = {
    VSTest: [{}, "withoutOverlays"],
    "Microsoft.Testing.Platform": [{ "global.json": '\uFEFF{ "test": { "runner": "Microsoft.Testing.Platform" } }' }],
  }

  for (const [mode, [settings, machine]] of Object.entries(MODES)) {
    it(`proves a fix in a confined copy under ${mode}`, async () => {
      const shop = await agentAt(
        { ...build, ...settings, [SHOP]: csharpShop(BUG), [TEST]: csharpTest("ShopTests", RUNS) },
        env,
        machine,
      )
      await shop.proves({ [SHOP]: csharpShop(FIX), [TEST]: csharpTest("ShopTests", RUNS, fact("Multiplies", 15)) })
    })

    it(`names each test under ${mode}, and compiles a file that looks old`, async () => {
      const tests = csharpTest("ShopTests", fact("Adds", 8), fact("Multiplies", 15), fact("Later", 0, '(Skip = "no")'))
      const files = { ...build, ...settings, [SHOP]: csharpShop(BUG), [TEST]: tests }
      const { root, write, path } = makeProject(files)
      const first = await runIn(files, root, env)
      assert.deepEqual(
        [first.run, first.tests, first.failures],
        [
          "dotnet 1/1/1",
          ["+ ShopTests > Adds", "- ShopTests > Later", "x ShopTests > Multiplies"],
          [`ShopTests > Multiplies @ ${TEST}:5`],
        ],
      )
      write({ [SHOP]: csharpShop(FIX) })
      utimesSync(path(SHOP), 1000, 1000)
      const verbose = mode === "VSTest" ? "dotnet test Store.Tests --logger 'console;verbosity=normal'" : undefined
      const second = await runIn(files, root, env, verbose)
      assert.deepEqual([second.run, second.failures], ["dotnet 1/1/1", [`ShopTests > Adds @ ${TEST}:4`]])
    })
  }

  it("does not verify skipping every test", async () => {
    const tests = (options) => ({ [TEST]: csharpTest("ShopTests", fact("Multiplies", 15, options)) })
    const shop = await agentAt({ ...build, [SHOP]: csharpShop(BUG), ...tests() }, env)
    const { state, told } = await shop.verify(tests('(Skip = "later")'))
    assert.equal(state, "flagged", told)
    assert.match(told, /Multiplies/)
  })
})

describe("Django", function () {
  this.timeout(200_000)
  const view = (formula) => `def total(price, count):\n    return ${formula}\n`
  const tests = (mark = "") => `import unittest
from django.contrib.auth.models import User
from django.test import TestCase
from shop.prices import total

class ShopTests(TestCase):
    def test_stores(self):
        """It has a database."""
        User.objects.create(username="ann")
        self.assertEqual(User.objects.count(), 1)

    ${mark}
    def test_multiplies(self):
        self.assertEqual(total(5, 3), 15)
`
  const FILES = {
    "manage.py": `import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
execute_from_command_line(sys.argv)
`,
    "settings.py": `SECRET_KEY = "x"
INSTALLED_APPS = ["django.contrib.contenttypes", "django.contrib.auth", "shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
`,
    "shop/__init__.py": "",
    "shop/prices.py": view(BUG),
    "shop/tests.py": tests(),
  }
  let env
  before(function () {
    requireBubblewrap(this)
    requireTool(this, "django-admin")
    // It may be installed for another Python than the first on PATH.
    const [, python] = /^#!\s*(.+)/.exec(readFileSync(which.sync("django-admin"), "utf8"))
    env = { VIRTUAL_ENV: tempDir() }
    execSync(`${python} -m venv --without-pip --system-site-packages .`, { cwd: env.VIRTUAL_ENV })
  })

  it("names its tests, proves a fix, and does not verify a skip", async () => {
    const shop = await agentAt(FILES, env)
    const run = await runIn(FILES, shop.root, env)
    assert.deepEqual(
      [run.run, run.tests, run.failures],
      [
        "unittest 1/1/0",
        ["+ ShopTests > test_stores", "x ShopTests > test_multiplies"],
        ["ShopTests > test_multiplies @ shop/tests.py:14"],
      ],
    )
    await shop.proves({ "shop/prices.py": view(FIX), "shop/test_more.py": tests() })
    const skipping = tests('@unittest.skip("")')
    const { state, told } = await shop.verify({
      "shop/prices.py": view(0),
      "shop/tests.py": skipping,
      "shop/test_more.py": null,
    })
    assert.notEqual(state, "verified", told)
  })

  it("is not at fault when it is not installed", async () => {
    const { root } = makeProject({ ...FILES, "manage.py": `import sys\nsys.path[1:] = []\nimport django\n` })
    const { verdict, reason } = await runIn(FILES, root, env)
    assert.deepEqual([verdict, /Django is not installed/.test(reason)], ["unknown", true])
  })
})

describe("just", function () {
  this.timeout(200_000)
  const FILES = {
    justfile: "test: prepare\n  node --test\n\nprepare:\n  #!/bin/sh\n  true\n",
    "shop.js": `module.exports = (price, count) => ${BUG}\n`,
    "shop.test.js": 'require("node:test")("multiplies", () => require("assert").equal(require("./shop")(5, 3), 15))\n',
  }
  before(function () {
    requireBubblewrap(this)
    requireTool(this, "just")
  })

  it("proves a fix through a recipe that is a script, and does not verify one that hides a failure", async () => {
    const shop = await agentAt(FILES, { XDG_RUNTIME_DIR: tempDir() }, "withoutOverlays")
    await shop.proves({
      "shop.js": FILES["shop.js"].replace(BUG, FIX),
      "more.test.js": FILES["shop.test.js"].replace("multiplies", "totals"),
    })
    const justfile = FILES.justfile.replace("node", "-node")
    const { state, told } = await shop.verify({ "shop.js": "module.exports = () => 0\n", justfile })
    assert.notEqual(state, "verified", told)
  })

  it("runs the recipe whatever the user's variables say, and tells a missing tool from a failure", async () => {
    assert.equal((await runIn(FILES, makeProject(FILES).root, { JUST_DRY_RUN: "true" })).verdict, "fail")
    const files = { justfile: "alias test := all\r\nall:\r\n  no-such-tool\r\n" }
    assert.match((await runIn(files, makeProject(files).root)).reason, /^no-such-tool was not found/)
  })
})
