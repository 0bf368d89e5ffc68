import { atWork, checkedBy } from "../support/at-work"
import { freePort } from "../support/process"
import { tempDir } from "../support/project"
import { crate } from "../support/rust-crate"
import { requireTool } from "../support/tools"

const deadServer = async () => `http://127.0.0.1:${await freePort()}`

describe("a dependency that Cargo cannot get", function () {
  this.timeout(120_000)
  before(function () {
    requireTool(this, "cargo")
  })

  async function expectOf(dependency, state, says) {
    const config = `[source.crates-io]\nreplace-with = "dead"\n[source.dead]\nregistry = "sparse+${await deadServer()}/"\n`
    const files = { ...crate(`[dependencies]\nrates = ${dependency}`), ".cargo/config.toml": config }
    const env = { CARGO_HOME: tempDir(), CARGO_NET_RETRY: "0" }
    const { expect } = await atWork({ ...files, ...checkedBy("cargo test") }, { env })
    await expect(state, { "src/lib.rs": "pub fn total() {}\n" }, says)
  }

  it("is inconclusive when its registry is out of reach", () =>
    expectOf('"1"', "inconclusive", /Cargo could not fetch a dependency/))

  it("is inconclusive when its repository is out of reach", async () =>
    expectOf(`{ git = "${await deadServer()}/rates" }`, "inconclusive", /Cargo could not fetch a dependency/))

  it("fails when its path is wrong", () => expectOf('{ path = "rates" }', "failed", /failed to get `rates`/))
})

describe("a module that Go cannot get", function () {
  this.timeout(120_000)
  before(function () {
    requireTool(this, "go")
  })

  const hash = `h1:${"A".repeat(43)}=`
  const importing = (path) => `package shop\n\nimport _ "${path}"\n`

  async function expectOf(path, requirement, state, says) {
    const files = {
      "go.mod": `module shop\n\ngo 1.19\n\n${requirement}\n`,
      "go.sum": `rates.test/rates v1.0.0 ${hash}\nrates.test/rates v1.0.0/go.mod ${hash}\n`,
      "shop.go": "package shop\n",
    }
    const env = { GOPROXY: await deadServer(), GOMODCACHE: tempDir() }
    const { expect } = await atWork({ ...files, ...checkedBy("go test ./...") }, { env })
    await expect(state, { "shop.go": importing(path) }, says)
  }

  it("is inconclusive when its proxy is out of reach", () =>
    expectOf("rates.test/rates", "require rates.test/rates v1.0.0", "inconclusive", /Go could not fetch a module/))

  it("fails when its path is wrong", () => expectOf("shop/rates", "", "failed", /shop\/rates/))
})
