import assert from "node:assert/strict"
import { weeksOf } from "../../src/cli/score-weeks"

describe("scores by week", () => {
  it("begin on Monday in UTC, newest first, and leave out what has no date", () => {
    const records = [
      { at: "2025-12-29T00:00:00Z", score: 100 },
      { at: "2026-01-05T00:00:00Z", score: 70 },
      { at: "2026-01-04T23:59:59Z", score: 9 },
      { at: "last spring", score: 1 },
    ]
    assert.deepEqual(weeksOf(records), [
      { week: "2026-01-05", changes: 1, average: 70, lowest: 70, highest: 70 },
      { week: "2025-12-29", changes: 2, average: 55, lowest: 9, highest: 100 },
    ])
  })
})
