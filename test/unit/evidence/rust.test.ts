import assert from "node:assert/strict"
import { rustTestModules, rustTests, withRustTests } from "../../../src/toolchains/rust/inline-tests"
import { withRustExamples } from "../../../src/toolchains/rust/doctests"

const tidy = (text) => text.replace(/\s+/g, " ").trim()

describe("tests inside Rust source", () => {
  it("are found past literals and comments that look like code", () => {
    const module = `#[cfg(test)]\nmod tests { fn a<'x>(_: &'x str) { ('}', '\\'', "}\\"", r#"}"}"#); /* /* } */ } */ } }`
    const text = `#![allow(x)]\nconst S: &str = "#[test] fn no() {}"; // #[cfg(test)] mod no {}\n${module}\nfn after() {}`
    assert.deepEqual(rustTests(text), [module])
  })

  it("are found after code that is valid but rare", () => {
    const module = "#[cfg(test)]\nmod t { #[test] fn a() {} }"
    assert.deepEqual(rustTests(`fn f() { let x = (#[a] 1, #[b] 2); 'a: { break 'a } }\n${module}\nfn z() {}`), [module])
  })

  it("are told by their attributes", () => {
    const tests = ["#[test] fn a() {}", "#[tokio::test] async fn b() {}", "#[cfg(all(unix, test))] mod c {}"]
    const code = [
      "#[cfg(not(test))] fn d() {}",
      `#[cfg(feature = "test")] fn e() {}`,
      "#[cfg_attr(test, derive(F))] struct F;",
    ]
    assert.deepEqual(rustTests([...code, ...tests].join("\n")), tests)
  })

  it("can be files of their own", () => {
    assert.deepEqual(rustTestModules("mod real;\n#[cfg(test)]\npub(crate) mod checks;\n#[cfg(test)] mod t {}"), [
      "checks",
    ])
  })

  for (const [title, present, original, expected] of [
    [
      "changed",
      "fn new() {} #[test] fn t() { 2 }",
      "fn old() {} #[test] fn t() { 1 }",
      "fn new() {} #[test] fn t() { 1 }",
    ],
    ["removed", "mod m { fn new() {} }", "mod m { #[test] fn t() {} }", "mod m { fn new() {} #[test] fn t() {} }"],
    ["added", "#[cfg(test)] macro_rules! assert { () => {} } fn f() {}", "", "fn f() {}"],
    ["given an import", "#[cfg(test)] use a::{b, c};", "use a::{b, c};", "#[cfg(test)] use a::{b, c};"],
  ]) {
    it(`are put back when ${title}`, () => assert.equal(tidy(withRustTests(present, original)), expected))
  }

  it("include the examples in doc comments, but not the prose", () => {
    const file = (prose, sum, body) =>
      `/// ${prose}\n/// \`\`\`\n/// assert_eq!(f(), ${sum});\n/// \`\`\`\n#[inline]\npub fn f() { ${body} }\n`
    assert.equal(withRustExamples(file("A", 2, "new"), file("A", 1, "old")), file("A", 1, "new"))
    assert.equal(withRustExamples(file("B", 1, "new"), file("A", 1, "old")), file("B", 1, "new"))
  })
})
