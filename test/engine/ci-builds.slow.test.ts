import assert from "node:assert/strict"
import { startWork } from "../support/engine"
import { crate } from "../support/rust-crate"
import { requireTool } from "../support/tools"

const workflow = (...steps) => ({
  ".github/workflows/ci.yml": `on: pull_request\njobs:\n  a:\n    steps:\n${steps.map((step) => `      - run: ${step}\n`).join("")}`,
})

async function change(files, edits) {
  const work = await startWork(files)
  await work.agent.preflight()
  await work.agent.edit(edits)
  const text = await work.agent.verify()
  return { ...work, text, now: await work.state() }
}

describe("a crate that CI tests with several sets of features", () => {
  before(function () {
    requireTool(this, "cargo")
  })

  const lib = ({ plain = "2", gifts = "3", bulk = "1" } = {}) => ({
    "src/lib.rs": `pub fn fee() -> u8 {
    if cfg!(feature = "gifts") {
        return ${gifts};
    }
    if cfg!(feature = "bulk") {
        return ${bulk};
    }
    ${plain}
}
`,
  })
  const FEE = 'if cfg!(feature = "gifts") { 3 } else if cfg!(feature = "bulk") { 1 } else { 2 }'
  const shop = (steps, more = "") => ({
    ...crate(`[lib]\ndoctest = false\n[features]\ngifts = []\nbulk = []\n${more}`),
    ...lib(),
    "tests/fee.rs": `#[test]\nfn fee() {\n    assert_eq!(shop::fee(), ${FEE});\n}\n`,
    ...workflow(...steps),
  })
  const STEPS = ["cargo test --all-features", "cargo test --features bulk", "cargo test"]

  for (const way of ["gifts", "bulk", "plain"])
    it(`fails a change that breaks only the ${way} build`, async () => {
      const { now, text } = await change(shop(STEPS), lib({ [way]: "9" }))
      assert.equal(now, "failed", text)
    })

  it("verifies a change that suits them all, and grades each line by the build that has it", async () => {
    const { now, text, engine } = await change(shop(STEPS), lib({ plain: "1 + 1", gifts: "2 + 1", bulk: "3 - 2" }))
    assert.equal(now, "verified", text)
    const { lines } = await engine.prove({ env: process.env })
    assert.deepEqual(
      lines.map(({ grade }) => grade),
      ["tested", "tested", "tested"],
    )
  })

  it("lists a build as not checked where a dependency could not be built before the change either", async () => {
    const files = {
      ...shop(
        ["cargo test", "cargo test --features till-sys"],
        '[dependencies]\ntill-sys = { version = "1", optional = true }',
      ),
      ".cargo/config.toml": '[source.crates-io]\nreplace-with = "here"\n[source.here]\ndirectory = "vendor"\n',
      "vendor/till-sys/.cargo-checksum.json": { files: {} },
      "vendor/till-sys/Cargo.toml": '[package]\nname = "till-sys"\nversion = "1.0.0"\nedition = "2021"\n',
      "vendor/till-sys/build.rs": 'fn main() { eprintln!("libtill was not found"); std::process::exit(1) }\n',
      "vendor/till-sys/src/lib.rs": "",
    }
    const { now, text } = await change(files, lib({ plain: "1 + 1" }))
    assert.equal(now, "verified", text)
    assert.match(text, /--features till-sys \(what till-sys builds on is not installed\)/)
  })
})

describe("a Go module that CI tests with and without a tag", () => {
  before(function () {
    requireTool(this, "go")
  })

  it("fails a change that breaks only the build without it", async () => {
    const fee = (tag, value) => `//go:build ${tag}\n\npackage shop\n\nfunc Fee() int { return ${value} }\n`
    const files = {
      "go.mod": "module shop\n\ngo 1.20\n",
      "fast.go": fee("fast", 2),
      "plain.go": fee("!fast", 2),
      "fee_test.go":
        'package shop\n\nimport "testing"\n\nfunc TestFee(t *testing.T) {\n\tif Fee() != 2 {\n\t\tt.Fail()\n\t}\n}\n',
      ...workflow("go test -tags fast ./...", "go test ./..."),
    }
    const { agent, state, now, text } = await change(files, { "plain.go": fee("!fast", 9) })
    assert.equal(now, "failed", text)
    await agent.edit({ "plain.go": fee("!fast", "1 + 1") })
    const answer = await agent.verify()
    assert.equal(await state(), "verified", answer)
  })
})
