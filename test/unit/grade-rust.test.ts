import assert from "node:assert/strict"

// Mocha would otherwise load these as CommonJS, where the parser cannot find its grammars.
const { readSyntax } = await import("../../src/base/syntax/tree")
const { grading } = await import("../../src/toolchains/rust/grading")

const projectOf = (files) => ({ paths: Object.keys(files), read: async (path) => files[path] ?? null })

async function statementsOf(text, others = {}) {
  return (await grading.read("src/cart.rs", text, projectOf({ "src/cart.rs": text, ...others }))).statements
}

/** The body of a function with each of its breaks. */
async function broken(body, heading = "fn f(n: u8) -> u8") {
  const text = `${heading} {\n${body}\n}`
  const breaks = (await statementsOf(text)).flatMap((statement) => statement.breaks)
  const texts = breaks.map(({ start, end, replacement }) => text.slice(0, start) + replacement + text.slice(end))
  for (const one of texts) assert.ok(!(await readSyntax("rust", one, (root) => root.hasError)), one)
  return texts.map((one) => one.slice(heading.length + 3, -2))
}

const gradedLines = async (text, others = {}) =>
  (await statementsOf(text, others)).flatMap(({ lines, isInert }) => (isInert ? [] : lines))

describe("the statements and breaks of Rust", () => {
  for (const [body, expected] of [
    ["n * 2", "n / 2"],
    ["g(n)", "0"],
    ["if n > 1 { g(n); } 3", "if !(n > 1) { g(n); } 3"],
    ["if n > 1 { g(n); } 3", "if n > 1 {  } 3"],
    ["while go() { g(); } 3", "while false { g(); } 3"],
    ["match n { 1 => g(), _ => 0 }", "match n { 1 if false => g(), _ => 0 }"],
    ["if let Some(m) = g() { h(m); } 3", "if let Some(m) = g().filter(|_| false) { h(m); } 3"],
    ["g(vec![\n1,\n2,\n])", "g(vec![\n1,\n1,\n])"],
    ['g(format!(\n"{}",\nh(),\n))', 'g(format!(\n"{}",\n"",\n))'],
    ["let mut all = Vec::new(); all.push(n); 3", "let mut all = Vec::new(); if false { all.push(n); } 3"],
    ['g("é€😀", 0xff_u8)', 'g("é€😀", 254u8)'],
  ])
    it(`breaks ${JSON.stringify(body)} into ${JSON.stringify(expected)}`, async () => {
      const found = await broken(body)
      assert.ok(found.includes(expected), found.join("\n"))
    })

  it("keeps a statement that later code cannot do without", async () => {
    for (const [body, needed] of [
      ["let m; m = g(); m", "m = "],
      ["let m = g(); if h() { give(m); return 1; } give(m)", "return"],
      ["let Some(m) = g() else { return 1; }; m", "return"],
      ["let m = g(); pin_mut!(m); m.poll()", "pin_mut!"],
    ])
      for (const one of await broken(body)) assert.ok(one.includes(needed), one)
  })

  it("leaves out logging, hints, the text of errors, types and tests", async () => {
    const text = `use std::fmt;
struct Cart { items: [u8; 4] }
impl fmt::Display for CartError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { f.write_str("empty") }
}
fn f(all: &mut Vec<u8>) {
    log::info!("{}", all.len());
    debug_assert!(all.is_empty());
    all.reserve(8);
    let spare = Vec::<u8>::with_capacity(8);
    thread::sleep(PAUSE);
}
#[cfg(test)]
mod tests { fn helper() -> u8 { 1 } }
`
    assert.deepEqual(await gradedLines(text), [])
    assert.deepEqual(await gradedLines("fn f() -> u8 { 1 }", { "src/lib.rs": "#[cfg(test)]\nmod cart;" }), [])
  })

  it("leaves out the crates of cargo-fuzz, and no other folder of that name", async () => {
    const read = async (path, files) => (await grading.read(path, "fn f() -> u8 { 1 }", projectOf(files))).statements
    const manifest = "[package.metadata]\ncargo-fuzz = true\n"
    assert.equal((await read("fuzz/shell/src/main.rs", { "fuzz/Cargo.toml": manifest })).length, 0)
    assert.equal((await read("fuzz/src/lib.rs", { "fuzz/Cargo.toml": "[package]\n" })).length, 1)
    assert.equal((await read("src/fuzz/mod.rs", { "Cargo.toml": manifest })).length, 1)
  })

  it("puts no probe where the compiler does the work", async () => {
    const text =
      "const A: u8 = 1;\nconst fn f() -> u8 { 2 }\nmacro_rules! m { () => { 3 } }\nfn g() { const B: u8 = 4; }"
    const found = (await statementsOf(text)).map(({ probe, breaks }) => [probe, breaks])
    assert.deepEqual(found, Array(4).fill([null, []]))
  })
})
