import assert from "node:assert/strict"
import { classify } from "../../src/runs/failures"

describe("a provider's error", () => {
  const told = (message) => classify({ message }).message

  it("loses a key that it echoes, whatever the key's shape", () => {
    for (const key of [`sk-${"a".repeat(20)}`, `gsk_${"aB3".repeat(16)}`, `xai-${"Zy9".repeat(20)}`, "0f".repeat(16)])
      assert.match(told(`Wrong key ${key}.`), /^Wrong key (xai-)?\[key\]\.$/)
  })

  it("keeps a model's name", () => {
    assert.equal(told("No claude-sonnet-4-5-20250929"), "No claude-sonnet-4-5-20250929")
  })

  for (const [status, message, kind, retryInMs] of [
    [429, "You exceeded your current quota, see your billing details.\nPlease retry in 278.4ms.", "quota", 279],
    [429, "Rate limit reached. Please try again in 4.77s. Upgrade at https://example.com/billing", "quota", 4770],
    [undefined, "Rate limit reached. Please try again in 1m4s.", "quota", 64_000],
    [429, "Quota exceeded for requests per minute", "quota", 20_000],
    [429, "Slow down", "quota", 20_000],
    [429, "You exceeded your current quota", "quota"],
    [429, "Quota exceeded: RequestsPerDay. Please retry in 34s.", "quota"],
    [429, "Rate limit reached. Please try again in 25m3s.", "quota"],
    [402, "Pay, and retry in 1s", "quota"],
    [401, "Bad key", "auth"],
    [404, "No such model", "model"],
    [503, "Overloaded. Try again in 5s.", "provider"],
  ])
    it(`is ${retryInMs ? "waited out" : kind}: ${JSON.stringify(message)}`, () => {
      const failure = classify({ status, message })
      assert.deepEqual([failure.kind, failure.retryInMs], [kind, retryInMs])
    })
})
