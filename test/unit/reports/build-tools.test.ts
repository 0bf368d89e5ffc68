// Written by hand after each tool's source, for what needs packages that the tests do not have.
import assert from "node:assert/strict"
import { outline, read } from "./recordings"

const reading = (...lines) => outline(read(`${lines.join("\n")}\n`))
const STARTS = "Test run for /project/bin/A.dll (.NETCoreApp,Version=v8.0)"

describe("the console of dotnet test", () => {
  it("sums the projects of a solution, and is incomplete while one has not ended", () => {
    const summary = "Passed!  - Failed:     0, Passed:     2, Skipped:     1, Total:     3, Duration: 8 ms - A.dll"
    assert.equal(reading(STARTS, STARTS, summary, summary).run, "dotnet 4/0/2")
    assert.equal(reading(STARTS, STARTS, summary).run, "dotnet 2/0/1 incomplete")
    assert.equal(reading(STARTS, summary, "Test Run Aborted.").run, "dotnet 2/0/1 incomplete")
  })

  it("keeps the dots in a row's arguments", () => {
    const { tests } = reading(STARTS, '  Passed Shop.Tests.Cart+Empty.Costs(price: 1.5, of: "a.b") [< 1 ms]')
    assert.deepEqual(tests, ['+ Cart > Empty > Costs(price: 1.5, of: "a.b")'])
  })

  it("reads the summary that MSBuild passes on for Microsoft.Testing.Platform", () => {
    const line = "  Passed! - Failed: 0, Passed: 0, Skipped: 4, Total: 4, Duration: 470ms - A.dll (net9.0|x64)"
    assert.equal(reading(line).run, "dotnet 0/0/4")
  })

  it("takes a second try for the same test", () => {
    const { report, failures } = read(
      [
        "Running tests from /project/A.dll (net10.0|x64)",
        ...["failed (try 1) Pays (2ms)", "  No", "passed (try 2) Pays (1s 020ms)"],
        ...["Test run summary: Passed!", "  total: 1 (+1 retried)", "  failed: 0", "  succeeded: 1", "  skipped: 0"],
      ].join("\n"),
    )
    assert.deepEqual([report.tests, failures], [[{ name: "Pays", status: "passed", isFlaky: true }], []])
  })
})

describe("a build's failures beside those of tests", () => {
  it("has each compiler's errors", () => {
    const { failures } = reading(
      "/project/Shop.fs(3,9): error FS0039: Not defined. [/project/Shop.fsproj::TargetFramework=net8.0]",
      "/project/Shop.java:4: error: cannot find symbol",
      "e: file:///project/Shop.kt:5:1 Unresolved reference 'x'.",
    )
    assert.deepEqual(failures, ["(no test) @ Shop.fs:3", "(no test) @ Shop.java:4", "(no test) @ Shop.kt:5"])
  })

  it("has a Gradle task that failed for another reason than its tests", () => {
    const { failures } = read(
      [
        ...["Execution failed for task ':core:test'.", "> There were failing tests. See the report at: x"],
        ...["Execution failed for task ':app:compileJava'.", "> Compilation failed"],
      ].join("\n"),
    )
    assert.deepEqual(failures, [{ message: ":app:compileJava failed: Compilation failed" }])
  })
})
