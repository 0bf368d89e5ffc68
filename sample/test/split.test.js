import assert from "node:assert/strict"
import { test } from "node:test"
import { splitBill } from "../src/split.js"

test("an even bill gives equal shares", () => {
  assert.deepEqual(splitBill(9000, 3), [3000, 3000, 3000])
})

test("the shares add up to the bill", () => {
  const paid = splitBill(10000, 3).reduce((sum, share) => sum + share)
  assert.equal(paid, 10000)
})

test("nobody pays more than a cent above anyone else", () => {
  const shares = splitBill(10000, 7)
  assert.ok(Math.max(...shares) - Math.min(...shares) <= 1, `uneven shares: ${shares.join(", ")}`)
})

test("a bill needs someone to pay it", () => {
  assert.throws(() => splitBill(100, 0), RangeError)
})
