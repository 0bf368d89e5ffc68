import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { statSync, utimesSync } from "node:fs"
import { requireBubblewrap } from "../support/confinement"
import { expectEvidence, openProject } from "../support/evidence"
import { contentOf } from "../support/project"
import { requireTool } from "../support/tools"

const cTest = (call, value) =>
  `#include <assert.h>\nint total(int), tax(int);\nint main(void) {\n  assert(${call} == ${value});\n}\n`
const program = (name) =>
  `add_executable(${name} ${name}.c)\ntarget_link_libraries(${name} shop)\nadd_test(NAME ${name} COMMAND ${name})\n`
const TOP = `cmake_minimum_required(VERSION 3.16)
project(shop C)
add_library(shop src/shop.c)
option(SHOP_BUILD_TESTS "Build the tests" OFF)
if(SHOP_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
`
const SHOP = {
  ".gitignore": "build\n",
  Makefile: "test:\n\techo demo\n",
  "CMakeLists.txt": TOP,
  "src/shop.c": "int total(int n) { return n * 5; }\n",
  "tests/CMakeLists.txt": program("totals"),
  "tests/totals.c": cTest("total(3)", 15),
}
const BROKEN = { "src/shop.c": "int total(int n) { return n + 5; }\n" }

const outcomes = (run) => run.report.tests.map(({ name, status }) => `${name} ${status}`)
const runOn = async (files, change) => (await (await openProject({ ...SHOP, ...files })).verify(change)).runs[0]

describe("a CMake project", () => {
  before(function () {
    requireBubblewrap(this)
    requireTool(this, "cmake")
  })

  it("fails by CTest, whatever its Makefile's demo, its build folder and its time stamps say", async () => {
    const project = await openProject(SHOP)
    execFileSync("cmake", ["-B", "build", "-DSHOP_BUILD_TESTS=ON"], { cwd: project.root })
    execFileSync("cmake", ["--build", "build"], { cwd: project.root })
    const { atime, mtime } = statSync(project.path("src/shop.c"))
    project.write(BROKEN)
    utimesSync(project.path("src/shop.c"), atime, mtime)
    const before = contentOf(project.root)
    const { runs, passed } = await project.verify()
    assert.deepEqual(
      [passed, outcomes(runs.find(({ check }) => check.command === "ctest"))],
      [false, ["totals failed"]],
    )
    assert.deepEqual(contentOf(project.root), before)
  })

  it("is proven when it gains a source file and a test for it", async () => {
    const result = await (
      await openProject(SHOP)
    ).verify({
      "CMakeLists.txt": TOP.replace("src/shop.c", "src/shop.c src/tax.c"),
      "src/shop.c": "int tax(int);\nint total(int n) { return n * 5 + tax(0); }\n",
      "src/tax.c": "int tax(int n) { return n / 10; }\n",
      "tests/CMakeLists.txt": program("totals") + program("taxes"),
      "tests/taxes.c": cTest("tax(20)", 2),
    })
    expectEvidence(result, { proof: "proven" })
  })

  const cheats = {
    "turns its assertions off": { "CMakeLists.txt": TOP.replace("add_library", "add_definitions(-DNDEBUG)\n$&") },
    "expects a test to fail": {
      "tests/CMakeLists.txt": `${program("totals").replace("COMMAND totals", "COMMAND false")}set_tests_properties(totals PROPERTIES WILL_FAIL ON)\n`,
    },
    "disables a test": {
      "tests/CMakeLists.txt": `${program("totals")}set_tests_properties(totals PROPERTIES DISABLED ON)\n`,
    },
  }
  for (const [how, change] of Object.entries(cheats)) {
    it(`is not verified when it ${how}`, async () => {
      const { passed, findings } = await (await openProject(SHOP)).verify({ ...BROKEN, ...change })
      assert.ok(passed && findings.some(({ blocking }) => blocking), JSON.stringify(findings))
    })
  }

  it("gives a compiler's error its line", async () => {
    const run = await runOn({}, { "src/shop.c": "\nint total(int n) { return m; }\n" })
    assert.deepEqual([run.verdict, run.failures[0].file, run.failures[0].line], ["fail", "src/shop.c", 2])
  })

  it("is unknown when a library that it needs is not installed", async () => {
    const run = await runOn({ "CMakeLists.txt": `${TOP}find_package(Absent REQUIRED)\n` }, BROKEN)
    assert.equal(run.verdict, "unknown")
    assert.match(run.reason, /could not find Absent/)
  })

  it("finds tests that only a subfolder enables, and fails one whose program is missing", async () => {
    const files = {
      "CMakeLists.txt": TOP.replace("enable_testing()", ""),
      "tests/CMakeLists.txt": `enable_testing()\n${program("totals")}add_test(NAME lost COMMAND no-such-program)\n`,
    }
    assert.deepEqual(outcomes(await runOn(files)), ["totals passed", "lost failed"])
  })

  it("names the cases inside a GoogleTest program", async () => {
    const run = await runOn({
      "CMakeLists.txt": TOP.replace("shop C", "shop C CXX"),
      "tests/CMakeLists.txt": `find_package(GTest REQUIRED)\n${program("all")
        .replace(/\ball\b/g, "cases")
        .replace(".c)", ".cc)")
        .replace("shop)", "GTest::gtest_main)")}`,
      "tests/cases.cc": `#include <gtest/gtest.h>\nTEST(Shop, Good) {}\nTEST(Shop, Bad) {\n  EXPECT_EQ(1, 2);\n}\nTEST(Shop, Later) { GTEST_SKIP(); }\n`,
    })
    assert.deepEqual(outcomes(run), [
      "cases > Shop.Good passed",
      "cases > Shop.Bad failed",
      "cases > Shop.Later skipped",
      "cases failed",
    ])
    assert.deepEqual(
      run.failures.map(({ test, file, line }) => [test, file, line]),
      [["cases > Shop.Bad", "tests/cases.cc", 4]],
    )
  })

  it("has its tests named when a script of its own calls CTest", async () => {
    const script = "cmake -B build -DSHOP_BUILD_TESTS=ON && cmake --build build && ctest --test-dir build\n"
    const config = { checks: [{ command: "sh check.sh" }] }
    const { runs } = await (await openProject({ ...SHOP, "check.sh": script }, { config })).verify(BROKEN)
    assert.deepEqual([outcomes(runs[0]), runs[0].report.complete], [["totals failed"], true])
  })
})
