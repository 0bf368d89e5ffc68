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
    // Anthropic
    [
      429,
      "This request would exceed the rate limit for your organization of 30,000 input tokens per minute.",
      "quota",
      20_000,
    ],
    [400, "Your credit balance is too low to access the Anthropic API.", "quota"],
    [400, "You have reached your specified API usage limits.", "quota"],
    // OpenAI and Groq
    [429, "Rate limit reached on tokens per min (TPM). Please try again in 1h2m3s.", "quota"],
    [429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000.", "quota"],
    [429, "Rate limit reached on tokens per day (TPD). Please try again in 1m4s.", "quota"],
    // Azure and GitHub
    [
      429,
      "Exceeded token rate limit. Please retry after 6 seconds. See https://aka.ms/oai/quotaincrease",
      "quota",
      6000,
    ],
    [
      429,
      "Rate limit of 10 per 60s exceeded for UserByModelByMinute. Please wait 46 seconds before retrying.",
      "quota",
      46_000,
    ],
    [
      429,
      "Rate limit of 50 per 86400s exceeded for UserByModelByDay. Please wait 52220 seconds before retrying.",
      "quota",
    ],
    // Google
    [429, 'You exceeded your current quota. {"retryDelay": "34s"}', "quota", 34_000],
    [429, "Resource has been exhausted (e.g. check quota).", "quota", 20_000],
    // Bedrock, Cerebras, Alibaba, OpenRouter and Moonshot
    [undefined, "Too many tokens, please wait before trying again.", "quota", 20_000],
    [429, "Too many tokens per day, please wait before trying again.", "quota"],
    [429, 'Requests per second limit exceeded. {"code": "request_quota_exceeded"}', "quota", 20_000],
    [429, "Allocated quota exceeded, please increase your quota limit.", "quota", 20_000],
    [429, "Free allocated quota exceeded.", "quota"],
    [429, "Rate limit exceeded: free-models-per-day. Add 10 credits to unlock more.", "quota"],
    [429, "Your account reached organization max RPM: 3, please try again after 1 seconds", "quota", 1000],
    [429, "Rate limit exceeded. Try again in 2 minutes.", "quota", 120_000],
    [400, "Too many tokens: the prompt is longer than the context.", "provider"],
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
