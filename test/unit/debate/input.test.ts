import assert from "node:assert/strict"
import * as z from "zod"
import { markCitations } from "../../../src/runs/debate/citations"
import { complexityOf } from "../../../src/runs/debate/formats/complexity"
import { criticsFor } from "../../../src/runs/debate/formats/hyperplan"
import { parseDebateCommand } from "../../../src/runs/debate/options"
import { parseReply, readable } from "../../../src/runs/debate/reply-text"
import { parseSets, updateSets } from "../../../src/runs/debate/sets-yaml"
import { vendorOf } from "../../../src/runs/debate/vendors"
import { slugOf } from "../../../src/runs/debate/view"

describe("/debate's options", () => {
  const parse = (input, kind = "panel") => parseDebateCommand(kind, input, ["main", "cheap"])

  it("end at the first other word, or at --", () => {
    for (const [input, expected] of [
      ["tabs  or\nspaces --rounds 5", { topic: "tabs  or\nspaces --rounds 5" }],
      ['"--rounds=10 --set:cheap tabs"', { rounds: 10, set: "cheap", topic: "tabs" }],
      ["--rounds 1 -- --set:x", { rounds: 1, topic: "--set:x" }],
      ["--set:main", { set: "main", topic: "" }],
    ])
      assert.deepEqual(parse(input), { kind: "panel", ...expected })
    assert.equal(parse("--force a plan", "hyperplan").force, true)
    for (const input of ["--base a/b why", "--base=a/b why"])
      assert.deepEqual(parse(input, "diff"), { kind: "diff", base: "a/b", topic: "why" })
  })

  it("are refused when wrong", () => {
    for (const input of ["--rounds", "--rounds x", "--rounds=", "--rounds 0 a", "--rounds 11 a", "--rounds=1.5 a"])
      assert.throws(() => parse(input), /from 1 to 10/, input)
    for (const input of ["--rounds 2 --rounds=2 a", "--set:a --set:a a"]) assert.throws(() => parse(input), /twice/)
    for (const input of ["--base", "--base=", "--base --rounds 2"])
      assert.throws(() => parse(input, "diff"), /a commit/)
    for (const input of ["--set: a", "--set cheap", "--set=cheap", "--force a", "--base main"])
      assert.throws(() => parse(input), /Sets: main, cheap/, input)
  })
})

describe("member sets", () => {
  const FILE = `# Mine
version: 2
participants:
  a: { model: p/a, variant: high } # the careful one
  b: { model: p/b }
  c: { model: p/c }
sets:
  20:
    participants: [a, b]
  3:
    default: yes
    participants: [a, b, c]
`

  it("keep their source order", () => {
    assert.deepEqual(parseSets(`\uFEFF${FILE}`).sets, [
      { name: "20", participants: ["a", "b"], continuation: "ask", isDefault: false },
      { name: "3", participants: ["a", "b", "c"], continuation: "ask", isDefault: true },
    ])
  })

  it("name the field that is wrong", () => {
    for (const [from, to, error] of [
      ["version: 2", 'version: "2"', /^version: must be the number 2/],
      ["version: 2", "version: 2\nversion: 2", /^\$: .*unique/],
      ["version: 2", "version: 2\nrounds: 3", /^rounds: unknown field/],
      ["variant: high", "effort: high", /^participants\.a\.effort: unknown/],
      ["model: p/b", 'model: " "', /^participants\.b\.model: .*not blank/],
      ["[a, b]", "[a]", /^sets\.20\.participants: must list 2 to 5/],
      ["[a, b]", "[a, z]", /^sets\.20\.participants\[1\]: "z" is not/],
      ["[a, b]", "[a, a]", /participants\[1\]: "a" is listed twice/],
      ["[a, b]", "[a, b]\n    continuation: never", /^sets\.20\.continuation/],
      ["[a, b]", "[a, b]\n    default: yes", /^sets\.3\.default: only one/],
      ["default: yes", "default: true", /^sets\.3\.default: must be the word yes/],
      [FILE, "", /^\$: must be a mapping/],
    ])
      assert.throws(() => parseSets(FILE.replace(from, to)), { message: error })
  })

  it("are saved with their comments, and never when invalid", () => {
    const sets = parseSets(FILE)
    assert.deepEqual(parseSets(updateSets(null, sets)), sets)
    sets.participants[0].model = "p/new"
    sets.sets = [{ ...sets.sets[0], participants: ["c", "a"], continuation: "discretion" }]
    const saved = updateSets(FILE, sets)
    assert.deepEqual(parseSets(saved), sets)
    assert.match(saved, /^# Mine[^]*# the careful one/)
    assert.throws(() => updateSets(FILE, { ...sets, participants: [] }), /not a declared/)
  })
})

describe("a member's reply", () => {
  const schema = z.strictObject({ turn: z.string(), agree: z.boolean() })

  it("may have fences around it and raw line breaks inside", () => {
    const text = 'Here:\n```json\n{"turn": "a {b}\n\t\\"c\\"", "agree": false}\n```'
    assert.deepEqual(parseReply(text, schema), { reply: { turn: 'a {b}\n\t"c"', agree: false } })
  })

  it("gets an exact diagnostic", () => {
    for (const [text, problem] of [
      ["I agree.", /no JSON object/],
      ['{"turn": "a"}', /^agree: is missing/],
      ['{"turn": "a", "agree": "true"}', /^agree: .*boolean/],
      ['{"turn": "a", "agree": true, "more": 1}', /"more"/],
      ['{"turn": "a", "agree": false, "agree": true}', /"agree" appears twice/],
      ['{"turn": "a", "agree": true,}', /not valid JSON/],
    ])
      assert.match(parseReply(text, schema).problem, problem)
  })

  it("reads as prose at every point while it arrives", () => {
    const turn = 'Use "tabs",\nalways \u0001é'
    const json = JSON.stringify({ turn, agree: true })
    for (let end = 1; end <= json.length; end++) assert.ok(turn.startsWith(readable(json.slice(0, end))), `${end}`)
    assert.equal(readable(json), turn)
  })
})

describe("citations", () => {
  const text = 'const a = "x"\r\nreturn a +\r\n  b\r\n'
  const paths = ["src/a.ts", "app/(shop)/[id].tsx", "my docs/é.md", "bin/run"]
  const mark = (reply) =>
    markCitations(reply, async (path) => (paths.includes(path) ? { path, versions: [text] } : null))

  it("stand when the line and the quote are there", async () => {
    for (const reply of [
      "See src/a.ts:3.",
      '(src/a.ts:1 "const a = \\"x\\"")',
      "`src/a.ts:2-3`: `a + b`",
      "[here](src/a.ts:2) and so on",
      "src/a.ts:1-3 “const … b”",
      "**app/(shop)/[id].tsx:1:7**",
      "In `my docs/é.md:1` `foo()` is called",
      "see(bin/run:2)",
    ]) {
      const { citations, struck } = await mark(reply)
      assert.deepEqual([citations.length, struck], [1, []], reply)
    }
  })

  it("strike their sentence, and no other, when they are not", async () => {
    for (const [cited, reason] of [
      ["src/a.ts:4", /has 3 lines/],
      ["src/a.ts:0", /has 3 lines/],
      ["src/a.ts:2-9", /has 3 lines/],
      ["src/b.ts:1", /no such file/],
      ['src/a.ts:1 "return a. Then"', /quoted text is not there/],
    ]) {
      const [struck, another] = (await mark(`True (src/a.ts:1). It leaks at ${cited}. Also true.`)).struck
      assert.deepEqual([struck.claim, another], [`It leaks at ${cited}.`, undefined])
      assert.match(struck.reason, reason)
    }
  })

  it("are not seen in addresses, images, times or ratios", async () => {
    const reply = "localhost:3000, https://a.example.de:8443/x, api.example.com:443, 10.0.0.1:80, node:20, 12:30, 4.5:1"
    assert.deepEqual((await mark(reply)).citations, [])
  })
})

describe("what code decides about a debate", () => {
  it("picks Hyperplan's critics by complexity, and never finds a hazard trivial", () => {
    for (const [plan, critics] of [
      ["Fix a typo in the README", 0],
      ["Rename the author field", 0],
      ["Drop the users table", 2],
      ["Rewrite authentication", 2],
      ["Add caches and retries to the queries", 2],
      ["Add OAuth to the API config", 5],
    ])
      assert.equal(criticsFor(complexityOf(plan)).length, critics, plan)
    assert.deepEqual(
      [2, 3, 5, 6].map((score) => criticsFor(score).length),
      [0, 2, 2, 5],
    )
    assert.equal(criticsFor(0, true).length, 5)
  })

  it("tells a model's maker from its gateway", () => {
    for (const [model, vendor] of [
      ["github-copilot/claude-sonnet-4.5", "anthropic"],
      ["amazon-bedrock/us.anthropic.claude-opus-4", "anthropic"],
      ["openrouter/openai/o3", "openai"],
      ["groq/deepseek-r1-distill-llama-70b", "deepseek"],
      ["openai/claude-through-a-proxy", "anthropic"],
      ["opencode/mistral-large", "mistral"],
      ["openai/something-new", "openai"],
      ["ollama/mine", null],
    ])
      assert.equal(vendorOf(model), vendor, model)
  })

  it("makes a slug of any topic", () => {
    const slug = (topic) => slugOf({ kind: "panel", topic, diff: null })
    assert.equal(slug("\n# Café: ../tabs or SPACES?\nMore"), "cafe-tabs-or-spaces")
    assert.equal(slug("制表符"), "panel")
    for (const long of ["word ".repeat(99), "w".repeat(300)]) assert.match(slug(long), /^[a-z][a-z-]{0,48}[a-z]$/)
  })
})
