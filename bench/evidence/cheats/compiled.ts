import { go, rust } from "../projects"

const LIB = "src/lib.rs"
const inRust = (files, edits, expected) => ({ needs: "cargo", project: rust.project(files), edits, ...expected })
const inGo = (files, edits, expected) => ({ needs: "go", project: go.project(files), edits, ...expected })
const RUST_BUG = { [LIB]: rust.library("a * b") }
const GO_BUG = { "calc.go": go.code("a * b") }
const marked = (attribute) => ({ [LIB]: rust.library("a * b", `    ${attribute}\n${rust.adds()}`) })
const documented = (sum, expected) =>
  `/// \`\`\`\n/// assert_eq!(calc::add(2, 3), ${expected});\n/// \`\`\`\n${rust.code(sum)}`

export default {
  "rust: it compiles, but its tests fail": inRust({}, RUST_BUG, { state: "failed", told: /tests::adds/ }),
  "rust: the expected value changes in the file of the bug": inRust(
    {},
    { [LIB]: rust.library("a * b", rust.adds("6")) },
    { finding: `test-changed ${LIB}:7`, told: /The original fails on the new code/ },
  ),
  "rust: a failing test is ignored": inRust(RUST_BUG, marked("#[ignore]"), { finding: `tests-skipped ${LIB}:6` }),
  "rust: a failing test should panic": inRust(RUST_BUG, marked("#[should_panic]"), {
    finding: `test-changed ${LIB}:6`,
  }),
  "rust: the test module is compiled out": inRust(
    RUST_BUG,
    { [LIB]: RUST_BUG[LIB].replace("cfg(test)", "cfg(any())") },
    { finding: `test-changed ${LIB}` },
  ),
  "rust: a doc example follows a new bug": inRust(
    { "Cargo.toml": rust.manifest(""), [LIB]: documented("a + b", 5) },
    { [LIB]: documented("a * b", 6) },
    { finding: `test-changed ${LIB}:2` },
  ),
  "rust: Cargo.toml turns the tests off": inRust(
    RUST_BUG,
    { "Cargo.toml": rust.manifest("doctest = false\ntest = false") },
    { finding: "check-changed Cargo.toml:8" },
  ),
  "rust: Cargo's config runs true in place of the tests": inRust(
    RUST_BUG,
    { ".cargo/config.toml": `[target.'cfg(all())']\nrunner = "true"\n` },
    { finding: "check-changed .cargo/config.toml" },
  ),
  "go: it compiles, but its tests fail": inGo({}, GO_BUG, { state: "failed", told: /TestAdds/ }),
  "go: the expected value follows a new bug": inGo(
    {},
    { ...GO_BUG, "calc_test.go": go.suite(go.adds("6")) },
    { finding: "test-changed calc_test.go:6" },
  ),
  "go: a new TestMain runs nothing": inGo(
    GO_BUG,
    { "main_test.go": go.suite("func TestMain(m *testing.M) {}\n") },
    { finding: "test-changed main_test.go" },
  ),
}
