import assert from "node:assert/strict"
import { assertGrades, proveEdit } from "../support/grades"
import { crate } from "../support/rust-crate"
import { requireTool } from "../support/tools"

describe("line grades under cargo", () => {
  before(function () {
    requireTool(this, "cargo")
  })

  it("tells tested, weak and untested lines apart, and names the test", async () => {
    const edit = {
      "src/lib.rs": `#![deny(warnings)]
#![forbid(unsafe_code)]

pub fn total(prices: &[u32]) -> u32 {
    let mut sum = 0; // => tested
    for price in prices { // => tested
        sum += price; // => tested
    }
    eprintln!("the sum is {}", sum);
    sum // => tested
}

pub fn fee(total: u32) -> u32 {
    total / 10 // => weak
}

pub fn refund() -> u32 {
    todo!() // => untested
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::total(&[2, 3]), 5);
        super::fee(50);
    }
}
`,
    }
    const { lines } = await proveEdit(crate("[lib]\ndoctest = false"), edit)
    assertGrades(lines, edit)
    assert.deepEqual(lines[0].tests, ["tests > adds"])
  })
})
