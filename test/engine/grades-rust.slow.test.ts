import assert from "node:assert/strict"
import { spawnSync } from "node:child_process"
import { assertGrades, proveEdit, withBreak } from "../support/grades"
import { crate } from "../support/rust-crate"
import { requireTool } from "../support/tools"

const NO_DOCTESTS = "[lib]\ndoctest = false"
const testOf = (...checks) => `\n#[test]\nfn works() {\n${checks.map((one) => `    ${one};\n`).join("")}}\n`

async function graded(before, edit) {
  const proof = await proveEdit(before, edit)
  assertGrades(proof.lines, edit)
  return proof
}

function assertBreaksHold({ lines, project }, text) {
  for (const line of lines.filter((one) => one.break)) {
    project.write({ "src/lib.rs": withBreak(text, line) })
    const { stdout, stderr } = spawnSync("cargo", ["test"], { cwd: project.root, encoding: "utf8" })
    assert.match(stdout, line.grade === "tested" ? /result: FAILED/ : /result: ok/, stderr)
  }
}

describe("line grades of Rust", () => {
  before(function () {
    requireTool(this, "cargo")
  })

  it("does not call a line untested whose feature the check may have left out", async () => {
    const { lines } = await graded(crate(`${NO_DOCTESTS}\n[features]\ndefault = ["tax"]\ntax = []\ngifts = []`), {
      "src/lib.rs": `#[cfg(feature = "gifts")]
pub mod gifts;

#[cfg(feature = "tax")]
pub fn tax(n: u8) -> u8 {
    if n > 100 { // => tested
        return 50; // => untested
    }
    #[cfg(feature = "gifts")]
    {
        gifts::wrap(n); // => unmeasured
    }
    if cfg!(feature = "gifts") { // => tested
        return 0; // => unmeasured
    }
    n / 10 // => tested
}
`,
      "src/gifts.rs": "pub fn wrap(n: u8) -> u8 {\n    n + 1 // => unmeasured\n}\n",
      "tests/tax.rs": testOf("assert_eq!(shop::tax(20), 2)"),
    })
    assert.match(lines[0].reason, /needs `cfg\(feature = "gifts"\)`/)
  })

  it("sees a binary that a test starts, also with no variables, and threads of any name", async () => {
    await graded(crate(NO_DOCTESTS), {
      "src/main.rs": `fn main() {
    match std::env::args().nth(1).as_deref() { // => tested
        Some("plain") => println!("{}", 1 + 2), // => tested
        Some("bare") => println!("{}", 2 + 2), // => tested
        _ => println!("usage"), // => untested
    }
}
`,
      "src/lib.rs": "pub fn double(n: u8) -> u8 {\n    n * 2 // => tested\n}\n",
      "tests/cli.rs": `use std::process::Command;
#[test]
fn plain() {
    assert_eq!(Command::new(env!("CARGO_BIN_EXE_shop")).arg("plain").output().unwrap().stdout, b"3\\n");
}
#[test]
fn bare() {
    let output = Command::new(env!("CARGO_BIN_EXE_shop")).arg("bare").env_clear().current_dir("/").output();
    assert_eq!(output.unwrap().stdout, b"4\\n");
}
#[test]
fn threaded() {
    let worker = std::thread::Builder::new().name("worker".into()).spawn(|| shop::double(4));
    assert_eq!(worker.unwrap().join().unwrap(), 8);
}
`,
    })
  })

  for (const edition of ["2021", "2024"])
    it(`counts doctests as tests in edition ${edition}`, async () => {
      const { lines } = await graded(crate("", edition), {
        "src/lib.rs": `pub struct Cart;

impl Cart {
    /// \`\`\`
    /// assert_eq!(shop::Cart::add(2, 3), 5);
    /// shop::tax(10);
    /// \`\`\`
    pub fn add(a: u8, b: u8) -> u8 {
        a * b - 1 // => tested
    }
}

pub fn tax(n: u8) -> u8 {
    n / 5 // => weak
}
`,
      })
      assert.deepEqual(lines[0].tests, ["doctest > Cart > add"])
    })

  it("gives no grade that it cannot show to what runs at build time", async () => {
    await graded(
      {
        ...crate(
          `${NO_DOCTESTS}\n[build-dependencies]\nrates = { path = "rates" }\n[dependencies]\nrates = { path = "rates" }\n[workspace]`,
        ),
        "rates/Cargo.toml": '[package]\nname = "rates"\nversion = "0.1.0"\n',
      },
      {
        "rates/src/lib.rs": "pub fn rate() -> u8 {\n    3 + 4 // => unmeasured\n}\n",
        "build.rs": 'fn main() {\n    println!("cargo:rustc-env=RATE={}", rates::rate()); // => unmeasured\n}\n',
        "src/lib.rs": `pub const LIMIT: u8 = 9; // => unmeasured
pub const fn half(n: u8) -> u8 {
    n / 2 // => unmeasured
}
${testOf('assert_eq!(env!("RATE"), "7")', "rates::rate()", "assert_eq!(half(LIMIT), 4)")}`,
      },
    )
  })

  it("earns nothing from a break that does not compile or never ends, in no_std and edition 2015", async () => {
    await graded(crate(`${NO_DOCTESTS}\n[lints.rust]\nunused = "deny"\nunused_qualifications = "deny"`, "2015"), {
      "src/lib.rs": `\uFEFF#![no_std]
#![forbid(warnings)]
pub struct Token(pub u8);
pub mod inner {
    pub fn pass(token: ::Token) -> ::Token {
        token // => unmeasured
    }
}
pub fn spin(mut left: u8) {
    while left > 0 { // => weak
        left -= left.signum_or_one(); // => unmeasured
    }
}
trait Step: Copy {
    fn signum_or_one(self) -> Self;
}
include!("step.in");
${testOf("assert_eq!(inner::pass(Token(1)).0, 1)", "spin(2)")}`.replaceAll("\n", "\r\n"),
      "src/step.in": "impl Step for u8 { fn signum_or_one(self) -> u8 { 1 } }\n",
    })
  })

  it("works through a script that lints first", async function () {
    requireTool(this, "cargo-clippy")
    const command = "cargo fmt --check && cargo clippy -- -D warnings -D clippy::pedantic && RATE=3 cargo test"
    await graded(
      { ...crate(NO_DOCTESTS), ".parallax/config.json": { checks: [{ command }] } },
      {
        "src/lib.rs": `#[must_use]
pub fn fee(n: u8) -> u8 {
    n + 1 // => tested
}

#[must_use]
pub fn tip(n: u8) -> u8 {
    n + 2 // => weak
}
${testOf('assert_eq!(fee(2).to_string(), std::env::var("RATE").unwrap())', "let _ = tip(5)")}`,
      },
    )
  })

  it("grades a member of a workspace that lies in a folder, though a guess does not compile", async () => {
    const manifest = crate(NO_DOCTESTS)["Cargo.toml"]
    await graded(
      {
        ".gitignore": "target\nCargo.lock\n",
        "rust/Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
        "rust/shop/Cargo.toml": manifest,
        "rust/shop/src/lib.rs": "",
        "rust/shop/tests/all.rs": testOf("assert_eq!(shop::issue().0, 7)"),
      },
      {
        "rust/shop/src/lib.rs": "pub struct Token(pub u8);\npub fn issue() -> Token {\n    Token(7) // => tested\n}\n",
      },
    )
  })

  it("drops a guess that does not compile in a member whose tests run second", async () => {
    const manifest = crate(NO_DOCTESTS)["Cargo.toml"]
    await graded(
      {
        ".gitignore": "target\nCargo.lock\n",
        ".parallax/config.json": { checks: [{ command: "cargo test -p first && cargo test -p shop" }] },
        "Cargo.toml": '[workspace]\nmembers = ["first", "shop"]\nresolver = "2"\n',
        "first/Cargo.toml": manifest.replace("shop", "first"),
        "first/src/lib.rs": testOf("assert_eq!(1 + 1, 2)"),
        "shop/Cargo.toml": manifest,
        "shop/src/lib.rs": "",
        "shop/tests/all.rs": testOf("assert_eq!(shop::issue().0, 7)"),
      },
      { "shop/src/lib.rs": "pub struct Token(pub u8);\npub fn issue() -> Token {\n    Token(7) // => tested\n}\n" },
    )
  })

  it("asks the other tests about a value that only the first one works out", async () => {
    await graded(crate(NO_DOCTESTS), {
      "src/lib.rs": `pub fn rate() -> u8 {
    3 + 2 // => tested
}
#[cfg(test)]
mod tests;
`,
      ".cargo/config.toml": '[env]\nRUST_TEST_THREADS = "1"\n',
      "src/tests.rs": `static RATE: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
#[test]
fn a_warms() {
    RATE.get_or_init(super::rate);
}
#[test]
fn b_checks() {
    assert_eq!(*RATE.get_or_init(super::rate), 5);
}
`,
    })
  })

  it("shows breaks that do in a clean file what they did in the copy", async () => {
    const text = `#![deny(warnings)]
#[derive(Debug, PartialEq)]
pub struct Line {
    pub label: String,
    pub cents: u32,
}

pub fn line(name: &str, prices: &[u32]) -> Option<Line> {
    if name.is_empty() // => tested
        || prices.len() > 9 // => tested
    {
        return None; // => tested
    }
    let cents = prices
        .iter()
        .filter(|price| **price > 1) // => tested
        .take(20) // => weak
        .sum();
    Some(Line { // => tested
        label: format!( // => tested
            "{}: {}", // => tested
            name, // => tested
            prices.len(), // => tested
        ),
        cents, // => tested
    })
}
${testOf('assert_eq!(line("", &[]), None)', 'assert_eq!(line("tea", &[1, 5]), Some(Line { label: "tea: 2".into(), cents: 5 }))')}`
    assertBreaksHold(await graded(crate(NO_DOCTESTS), { "src/lib.rs": text }), text)
  })

  it("breaks a value whose type has no default", async () => {
    const types = `#[derive(Clone, Copy)]
pub struct Town(pub u8);
pub struct Name(pub String);
impl From<&str> for Name {
    fn from(text: &str) -> Name { Name(text.to_owned()) }
}
#[derive(Debug, PartialEq)]
pub enum Seat { Numbered(u16), Any }
pub const ANY: Seat = Seat::Any;
pub struct Seal(pub u8);
pub struct Trip { pub from: Town, pub to: Town, pub name: Name, pub seat: Seat, pub seal: Seal }
`
    const text = `${types}pub fn trip(from: Town, to: Town, name: Name, row: Box<u16>, seal: Seal) -> Trip {
    Trip {
        from, // => tested
        to, // => weak
        name, // => tested
        seat: Seat::Numbered(*row), // => tested
        seal, // => unmeasured
    }
}
`
    const tests = testOf(
      'let trip = shop::trip(shop::Town(1), shop::Town(2), "Ann".into(), Box::new(7), shop::Seal(0))',
      'assert_eq!((trip.from.0, &*trip.name.0, trip.seat), (1, "Ann", shop::Seat::Numbered(7)))',
    )
    const before = { ...crate(NO_DOCTESTS), "src/lib.rs": types, "tests/trip.rs": tests }
    assertBreaksHold(await graded(before, { "src/lib.rs": text }), text)
  })
})
