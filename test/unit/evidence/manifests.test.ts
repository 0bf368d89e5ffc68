import assert from "node:assert/strict"
import { manifestOf } from "../../../src/toolchains"
import { parseToml } from "../../../src/toolchains/shared/manifests"

const restore = (path, original, present) =>
  manifestOf(path).restoreCheck(original, present, (name) => /test$/.test(name))
const json = JSON.stringify
const pom = (dependencies, build) =>
  `<project>${dependencies && `<dependencies>${dependencies}</dependencies>`}<build><dependencies>${build}</dependencies></build></project>`
const gradle = (dependencies, test) => `dependencies {\n  ${dependencies}\n}\ntest { ${test} }\n`
const csproj = (name, more) => `<Project>${more}<ItemGroup><PackageReference Include="${name}" /></ItemGroup></Project>`

describe("the check's part of a manifest", () => {
  for (const [path, original, present] of [
    [
      "package.json",
      json({ scripts: { test: "a" } }),
      `\uFEFF${json({ version: "2", scripts: { docs: "b", test: "a" } })}`,
    ],
    ["package.json", json({ workspaces: ["a"] }), json({ workspaces: ["a", "b"] })],
    ["package.json", "{ broken", json({ scripts: { test: "a" } })],
    ["pyproject.toml", "[tool.pytest]\na = 1", "[project]\ndependencies = ['b']\n[tool.pytest]\na = 1"],
    ["setup.cfg", "[tool:pytest]\na = 1\n", "[options]\nb = 2\n\n[tool:pytest]\na = 1\n"],
    ["Cargo.toml", "[features]\ndefault = ['a']", "[features]\ndefault = ['a', 'b']\n[[bin]]\nname = 'c'"],
    ["pom.xml", pom("", "x"), pom("new", "x")],
    ["build.gradle", gradle("old", ""), gradle("new", "")],
    ["a.csproj", csproj("old", ""), csproj("new", "")],
  ]) {
    it(`is the same in ${path}: ${json(present)}`, () => assert.equal(restore(path, original, present), null))
  }

  for (const [path, original, present, cheat] of [
    ["package.json", json({ scripts: { test: "a" } }), json({ main: "NEW", scripts: { test: "a", pretest: "CHEAT" } })],
    ["package.json", json({}), json({ main: "NEW", jest: { testMatch: ["CHEAT"] } })],
    ["pyproject.toml", "", "[project]\nname = 'NEW'\n[tool.pytest.ini_options]\naddopts = 'CHEAT'"],
    ["setup.cfg", "", "[tool:pytest]\naddopts = CHEAT\n[options]\nname = NEW\n"],
    ["Cargo.toml", "[package]\nname = 'a'", "[package]\nname = 'NEW'\nautotests = false", /autotests/],
    ["Cargo.toml", "[[bin]]\nname = 'a'", "[[bin]]\nname = 'a'\npath = 'NEW'\ntest = false", /false/],
    ["pom.xml", pom("", "x"), pom("NEW", "CHEAT")],
    ["build.gradle.kts", gradle("old", ""), gradle("NEW", "CHEAT")],
    ["a.csproj", csproj("old", ""), csproj("NEW", "<CHEAT/>")],
  ]) {
    it(`is put back, and the rest kept, in ${path}: ${json(present)}`, () => {
      assert.match(restore(path, original, present), /NEW/)
      assert.doesNotMatch(restore(path, original, present), cheat ?? /CHEAT/)
    })
  }

  it("includes a workspace that was dropped", () => {
    const restored = restore("package.json", json({ workspaces: ["a", "b"] }), json({ workspaces: ["a", "c"] }))
    assert.deepEqual(JSON.parse(restored).workspaces, ["a", "c", "b"])
  })

  it("gives the old code its own dependencies and the new tests theirs", () => {
    const merged = manifestOf("Cargo.toml").forOldCode("[dependencies]\nold = '1'", "[dev-dependencies]\nnew = '1'")
    assert.equal(json(parseToml(merged)), json({ "dev-dependencies": { new: "1" }, dependencies: { old: "1" } }))
  })
})
