// Real inputs, cut, spliced and repeated. A parser may refuse one with a ParallaxError, and may neither crash nor hang.
import { readFileSync } from "node:fs"
import fc from "fast-check"
import * as z from "zod"
import { readJUnit } from "../../src/engine/checks/reports"
import { parseConfig } from "../../src/engine/config/parse"
import { markCitations } from "../../src/engine/debate/citations"
import { parseDebateCommand } from "../../src/engine/debate/options"
import { parseReply, readable } from "../../src/engine/debate/reply-text"
import { parseSets } from "../../src/engine/debate/sets-yaml"
import { parseTranscript } from "../../src/engine/debate/transcript/parse"
import { ParallaxError } from "../../src/engine/errors"
import { applyEdits } from "../../src/engine/packs/hashline/edits"
import { patched } from "../../src/engine/review/proposals"
import { judgeVersion } from "../../src/host/program"
import { patchPaths } from "../../src/plugin/tool-effects"
import { read, recording, RECORDINGS } from "../unit/reports/recordings"
import { SEED, times } from "./length"

const fixture = (path) => readFileSync(`test/fixtures/formats/1/${path}`, "utf8")
const REPLY = 'Here:\n```json\n{"turn": "See `src/a.ts:3-9` and https://example.invalid/x \\"b\\"", "agree": true}\n```'

const PARSERS = {
  "runner output": [RECORDINGS.map((name) => recording(name)), read],
  "JUnit reports": [
    [recording("junit-pytest"), recording("junit-surefire")],
    (text) => readJUnit([text], { root: "/project", dir: "." }),
  ],
  "patch paths": [
    ["*** Begin Patch\n*** Update File: a b.js\n*** Move to: c.js\n@@\n-a\n+b\n*** End Patch"],
    patchPaths,
  ],
  "proposed edits": [["--- a\n+++ a\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"], (text) => patched("a\nb\n", text)],
  "debate options": [['"--rounds=3 --set:cheap --force -- a topic"'], (text) => parseDebateCommand("panel", text, [])],
  turns: [[REPLY], (text) => [parseReply(text, z.object({ turn: z.string() })), readable(text)]],
  citations: [[REPLY], (text) => markCitations(text, async (path) => ({ path, versions: ["a\nb\n"] }))],
  transcripts: [[fixture("transcripts/2026-12-25-tabs-or-spaces.md")], parseTranscript],
  "member sets": [[fixture("debate.yaml")], parseSets],
  configs: [[fixture("config.json"), '// a\n{ "packs": ["cost"], "horizon": { "attempts": 2, }, }'], parseConfig],
  "line tags": [[">>> 12#7QK2MD|text"], (text) => applyEdits(text, [{ op: "replace", ref: text, content: text }])],
  versions: [["opencode v2.2.5\n"], (text) => judgeVersion("opencode", text)],
}

const ODD = [
  "\0",
  "\r",
  "\n",
  " ",
  "\t",
  "\ud800",
  "\uFEFF",
  "\x1b[",
  '"',
  "\\",
  "{",
  "[",
  "<",
  "`",
  "#",
  "-1",
  "1e999",
  "__proto__",
]
const mutation = fc.record({
  at: fc.double({ min: 0, max: 1, noNaN: true }),
  length: fc.nat(12),
  insert: fc.option(fc.constantFrom(...ODD)),
  copies: fc.oneof({ weight: 5, arbitrary: fc.nat(2) }, { weight: 1, arbitrary: fc.constant(times(5000, 50_000)) }),
})

function mutate(text, { at, length, insert, copies }) {
  const start = Math.floor(at * text.length)
  return (
    text.slice(0, start) + (insert ?? text.slice(start, start + length)).repeat(copies) + text.slice(start + length)
  )
}

describe("fuzzing", function () {
  this.timeout(times(60_000, 1_200_000))
  for (const [name, [samples, parse]] of Object.entries(PARSERS)) {
    it(`finds no crash or hang in the parser of ${name}`, () => {
      const inputs = [fc.nat(samples.length - 1), fc.array(mutation, { minLength: 1, maxLength: 3 })]
      const survives = fc.asyncProperty(...inputs, async (sample, mutations) => {
        try {
          await parse(mutations.reduce(mutate, samples[sample]))
        } catch (error) {
          if (!(error instanceof ParallaxError)) throw error
        }
      })
      return fc.assert(survives, { seed: SEED, numRuns: times(100, 3000), endOnFailure: true })
    })
  }
})
