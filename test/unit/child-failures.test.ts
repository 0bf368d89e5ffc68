import assert from "node:assert/strict"
import { faultOfError } from "../../src/opencode/plugin/child-failures"

describe("a provider's error", () => {
  const told = (message) => faultOfError({ name: "APIError", data: { message } }).message

  it("loses a key that it echoes, whatever the key's shape", () => {
    for (const key of [`sk-${"a".repeat(20)}`, `gsk_${"aB3".repeat(16)}`, `xai-${"Zy9".repeat(20)}`, "0f".repeat(16)])
      assert.match(told(`Wrong key ${key}.`), /^Wrong key (xai-)?\[key\]\.$/)
  })

  it("keeps a model's name", () => {
    assert.equal(told("No claude-sonnet-4-5-20250929"), "No claude-sonnet-4-5-20250929")
  })
})
