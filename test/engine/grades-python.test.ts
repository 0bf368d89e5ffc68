import assert from "node:assert/strict"
import { assertGrades, proveEdit } from "../support/grades"

describe("line grades in Python", () => {
  it("grades a change under pytest, and names the test that holds a line", async () => {
    const edit = {
      "cart.py": `"""Prices."""
from __future__ import annotations
import logging


def total(prices, coupon=None):
    logging.info("adding up")
    if coupon:  # => tested
        return 0  # => untested
    print("thanks")  # => weak
    return sum(prices)  # => tested


def export(rows):
    return undefined_name.join(rows)  # => untested
`,
      "test_cart.py": `import cart

def test_total():
    assert cart.total([1, 2]) == 3

def test_export():
    assert hasattr(cart, "export")
`,
    }
    const { lines } = await proveEdit({ "pytest.ini": "[pytest]\n" }, edit, {
      env: { ...process.env, PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1" },
    })
    assertGrades(lines, edit)
    assert.deepEqual(
      lines.map(({ tests }) => tests),
      [["test_total"], undefined, ["test_total"], ["test_total"], undefined],
    )
  })

  it("grades a change under unittest", async () => {
    const edit = {
      "shop.py": `def price(count):
    print(count)  # => weak
    return count * 3  # => tested

def refund():
    raise NotImplementedError  # => untested
`,
      "test_shop.py": `import unittest
import shop

class Prices(unittest.TestCase):
    def test_two(self):
        self.assertEqual(shop.price(2), 6)
`,
    }
    const { lines } = await proveEdit({ "README.md": "Shop\n" }, edit)
    assertGrades(lines, edit)
    assert.deepEqual(
      lines.map(({ tests }) => tests),
      [["Prices > test_two"], ["Prices > test_two"], undefined],
    )
  })
})
