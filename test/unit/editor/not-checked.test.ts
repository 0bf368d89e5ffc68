import assert from "node:assert/strict"
import { receiptsContent } from "../../../src/editor/receipts-tree/content"
import { allRows } from "../../../src/editor/tree/row"
import { NOW, receipt, view } from "./fixtures"

describe("the Receipts view", () => {
  it("lists what a receipt did not check, and why", () => {
    const notChecked = [{ what: "mypy", why: "mypy is not installed" }]
    const ledger = [{ offset: 0, integrity: "sealed", receipt: receipt({ notChecked }) }]
    const rows = allRows(receiptsContent([view({ ledger })], NOW).rows).slice(1)
    assert.deepEqual(
      rows.map(({ label, description }) => `${label}: ${description}`),
      ["Not checked: 1", "mypy: mypy is not installed"],
    )
  })
})
