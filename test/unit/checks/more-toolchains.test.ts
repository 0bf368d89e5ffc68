import assert from "node:assert/strict"
import { discoverChecks } from "../../../src/core/checks/discover"
import { commandLine } from "../../../src/protocol/checks"
import { manifestOf } from "../../../src/toolchains"
import { snapshot } from "./snapshot"

const BUN_TEST = `import { test } from "bun:test"`
const ROWS: [title: string, files: Record<string, string>, commands: string[]][] = [
  ["a CMake project without tests", { "CMakeLists.txt": "project(a)\n# add_test(NAME a)" }, ["cmake --build"]],
  [
    "no CMake build in another ecosystem's package",
    { "package.json": `{"scripts":{"test":"jest"}}`, "android/CMakeLists.txt": "project(a)" },
    ["npm run test"],
  ],
  [
    "a CMake project whose test folder needs it installed",
    {
      "CMakeLists.txt": "project(a)\nadd_test(NAME a)",
      "test/CMakeLists.txt": "project(b)\nfind_package(a REQUIRED)\nadd_test(NAME b)",
    },
    ["ctest --output-on-failure"],
  ],
  [
    "a CMake test folder that is a project of its own",
    { "CMakeLists.txt": "project(a)", "test/CMakeLists.txt": "\uFEFFPROJECT(b)\r\nADD_TEST(NAME b COMMAND b)\r\n" },
    ["ctest --output-on-failure"],
  ],
  [
    "RSpec beside minitest",
    { "spec/a_spec.rb": "", "test/test_a.rb": "", Rakefile: "Rake::TestTask.new do |t|\nend" },
    ["rspec", "rake --build-all test"],
  ],
  [
    "the Rake task of minitest specs",
    { "spec/a_spec.rb": `require "minitest/autorun"`, Rakefile: `task "spec" do\nend\ntask "test:slow"` },
    ["rake --build-all spec"],
  ],
  ["Rails", { Gemfile: "", "bin/rails": "", "test/models/a_test.rb": "" }, ["bundle exec ruby bin/rails test"]],
  ["PHPUnit without settings", { "tests/ATest.php": "" }, ["phpunit tests"]],
  ["no PHPUnit for Pest", { "composer.json": `{"require-dev":{"pestphp/pest":"3"}}`, "tests/ATest.php": "" }, []],
  [
    "a script rather than Bun's runner",
    { "package.json": `{"scripts":{"test":"bun test src"}}`, "bun.lock": "", "a.test.ts": BUN_TEST },
    ["bun run test"],
  ],
  [
    "no Deno check where it only publishes",
    { "package.json": `{"scripts":{"test":"vitest"}}`, "deno.json": "{}", "a.test.ts": "" },
    ["npm run test"],
  ],
  [
    "one run for a Deno workspace, with the permissions that it lists",
    {
      "deno.json": `{"workspace":["a"],"test":{"permissions":{"read":true}}}`,
      "a/deno.json": "{}",
      "a/a_test.ts": "Deno.test()",
    },
    ["deno test --permission-set"],
  ],
  ["a Deno project without tests", { "deno.json": "{}", "mod.ts": "" }, ["deno check ."]],
]

describe("discovery in CMake, Ruby, PHP, Bun and Deno projects", () => {
  for (const [title, files, commands] of ROWS) {
    it(`finds ${title}`, async () => {
      const { checks } = await discoverChecks(snapshot(files), [], undefined)
      assert.deepEqual(checks.map(commandLine), commands)
    })
  }
})

describe("what defines a check in a manifest", () => {
  const restore = (path, original, present) => manifestOf(path).restoreCheck(original, present, () => true, path)
  const LISTS = `project(a VERSION 1)\nset(WANT 15)\nadd_executable(a_test a_test.c a.c)\nadd_test(NAME a COMMAND a_test \${WANT})\n`

  it("is not CMake's version, libraries or sources", () => {
    const grown = `${LISTS.replace("1)", "2)").replace(" a.c", " a.c b.c")}if(WIN32)\nadd_library(w w.c)\nendif()\n`
    assert.equal(restore("CMakeLists.txt", LISTS, grown), null)
  })

  it("is a CMake variable that a test uses, and a test program's own files", () => {
    const present = LISTS.replace("15", "8").replace("a_test.c a.c", "b_test.c a.c b.c")
    assert.equal(restore("CMakeLists.txt", LISTS, present), LISTS.replace(" a.c", " a.c b.c"))
  })

  it("is Composer's scripts and Deno's tasks, and not their dependencies", () => {
    for (const [path, scripts, packages] of [
      ["composer.json", "scripts", "require"],
      ["deno.jsonc", "tasks", "imports"],
    ]) {
      const text = (test, version) => JSON.stringify({ [scripts]: { test }, [packages]: { a: version } })
      assert.equal(restore(path, text("run", "1"), text("run", "2")), null)
      assert.deepEqual(JSON.parse(restore(path, text("run", "1"), text("true", "2"))), JSON.parse(text("run", "2")))
    }
  })
})
