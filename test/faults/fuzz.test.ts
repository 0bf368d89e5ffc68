// Real inputs, cut, spliced and repeated. A parser may refuse one with a ParallaxError, and may neither crash nor hang.
import assert from "node:assert/strict"
import * as z from "zod"
import { condense } from "../../src/core/checks/condense"
import { toChecks } from "../../src/core/checks/configured"
import { discoverChecks } from "../../src/core/checks/discover"
import { failureExcerpt } from "../../src/core/checks/excerpt"
import { readJUnit } from "../../src/core/checks/reports"
import { secretHider } from "../../src/core/checks/secrets"
import { parseConfig, parseSettings, requireConfig } from "../../src/core/config/parse"
import { executedWords, mentionedWords } from "../../src/core/evidence/split/commands"
import { manifestOf } from "../../src/toolchains"
import { make } from "../../src/toolchains/make"
import { node } from "../../src/toolchains/node"
import { python } from "../../src/toolchains/python"
import { withRustTests } from "../../src/toolchains/rust/inline-tests"
import { withRustExamples } from "../../src/toolchains/rust/doctests"
import { patched } from "../../src/core/review/proposals"
import { outlineOf } from "../../src/features/packs/codemap/parsers"
import { ScriptConfigs } from "../../src/features/packs/codemap/script-configs"
import { applyEdits } from "../../src/features/packs/hashline/edits"
import { refOf, splitLines, tagsOf } from "../../src/features/packs/hashline/lines"
import { parseEntry } from "../../src/features/packs/memory/entry-file"
import { wordsOf } from "../../src/features/packs/memory/words"
import { pathsIn } from "../../src/features/packs/mentions"
import { limitsOf } from "../../src/features/packs/scripts/limits"
import { ConfigFile } from "../../src/opencode/install/config-file"
import { wildcardsOf } from "../../src/opencode/plugin/ask-rules"
import { patchPaths } from "../../src/opencode/plugin/tool-effects"
import { withPlugin } from "../../src/opencode/program/launch"
import { judgeVersion } from "../../src/opencode/program/program"
import { oldArgs } from "../../src/opencode/v2/names"
import { Plan } from "../../src/protocol/horizon"
import { ModelsFile } from "../../src/protocol/roles"
import { markCitations } from "../../src/runs/debate/citations"
import { parseDebateCommand } from "../../src/runs/debate/options"
import { parseReply, readable } from "../../src/runs/debate/reply-text"
import { parseSets } from "../../src/runs/debate/sets-yaml"
import { transcriptHtml } from "../../src/runs/debate/transcript/html"
import { inertMarkdown } from "../../src/runs/debate/transcript/inert"
import { parseTranscript } from "../../src/runs/debate/transcript/parse"
import { writingOf } from "../../src/runs/horizon/outline"
import { parseOutline } from "../../src/runs/horizon/outline-text"
import { orderOf } from "../../src/runs/task/command-line"
import { commitMessageIn, planIn } from "../../src/runs/task/prompts"
import { storedText } from "../support/formats"
import { snapshot } from "../unit/checks/snapshot"
import { read, recording, RECORDINGS } from "../unit/reports/recordings"
import { TIMEOUT_MS, times } from "./length"
import { fuzz, mutatedText, survive } from "./mutations"

const OUTPUTS = RECORDINGS.map((name) => recording(name))
const REPLY = 'Here:\n```json\n{"turn": "See `src/a.ts:3-9` and https://example.invalid/x \\"b\\"", "agree": true}\n```'
const PROSE = "# Plan\n\n1. See [a](b.md), `app/(shop)/[id].tsx` and <b>getUserName</b>.\n```commit\nFix add\n```\n"
const OPENCODE = '{ // a\n "plugin": ["a", /* b */ ["c", {}], /* d */], "p": { "apiKey": {env:K} }, }'
const OUTLINE = { milestones: [{ name: "A", features: [{ id: "a", name: "B", criteria: "C", dependsOn: [] }] }] }
const RUST =
  '/// ```\n/// a();\n/// ```\npub fn a() { r#"}"#; \'"\'; /* b */ }\n#[cfg(test)]\nmod t { #[test]\nfn c() {} }\n'
const REFERENCE = '<PackageReference Include="a">\n<Version>1</Version>\n</PackageReference>\n'
const MANIFESTS = {
  "package.json": '{ "workspaces": ["p/*"], "scripts": { "test": "tsc && jest \'a b\'", "verify": "npm run test" } }',
  "pnpm-workspace.yaml": "packages:\n  - 'p/*'\n",
  "pyproject.toml": '[project]\nname = "a"\ndependencies = ["b"]\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  "setup.cfg": "[options]\ninstall_requires =\n  a\n[tool:pytest]\naddopts = -q\n",
  "Cargo.toml": '[workspace]\nmembers = ["p/*"]\n[package]\nname = "a"\n[dependencies]\nb = { path = "p/b" }\n',
  "go.mod": "module a\n\nrequire (\n\tb v1.0.0\n)\nreplace b => ./b\n",
  "pom.xml": "<project><modules><module>b</module></modules><dependencies></dependencies><build></build></project>",
  "build.gradle": "dependencies {\n  a 'b'\n}\ntest { useJUnit() }\n",
  "a.csproj": `<Project><ItemGroup>${REFERENCE}<ProjectReference Include="b/b.csproj" /></ItemGroup></Project>`,
  Makefile: "A := b\ntest: lint\n\t@$(A) -q\nlint:\n\tmake c\n",
}
const SOURCES = { "a.js": "", "a.py": "", "test_a.py": "", "src/lib.rs": "", "a.go": "", "A.java": "", "a.cs": "" }

function editByTag(text) {
  const ref = refOf(0, tagsOf(splitLines("a\nb\n").lines)[0])
  applyEdits("a\nb\n", [{ op: "append", ref, content: text }])
  applyEdits(text, [{ op: "replace", ref: text, content: text }])
}

async function readManifest(name, text) {
  manifestOf(name)?.restoreCheck?.(MANIFESTS[name], text, () => true)
  await discoverChecks(snapshot({ ...SOURCES, [name]: text }), Object.keys(SOURCES), undefined)
}

const PARSERS = {
  "runner output": [OUTPUTS, read],
  "a failure's excerpt": [OUTPUTS, (text) => failureExcerpt({ output: condense(text, 16_384), failures: [] }, 3000)],
  "JUnit reports": [
    [recording("junit-pytest"), recording("junit-surefire")],
    (text) => readJUnit([text], { root: "/project", dir: "." }),
  ],
  "patch paths": [
    ["*** Begin Patch\n*** Update File: a b.js\n*** Move to: ~/c.js\n@@\n-a\n+b\n*** End Patch"],
    (patchText) => [patchPaths(patchText), oldArgs("patch", { patchText })],
  ],
  "proposed edits": [["--- a\n+++ a\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"], (text) => patched("a\nb\n", text)],
  "debate options": [['"--rounds=3 --set:cheap --force -- a topic"'], (text) => parseDebateCommand("panel", text, [])],
  "task options": [['"--debate --full -- \\"an\\" outcome"'], (text) => orderOf("parallax", text)],
  turns: [[REPLY], (text) => [parseReply(text, z.object({ turn: z.string() })), readable(text)]],
  "a model's prose": [
    [PROSE],
    (text) => [planIn, commitMessageIn, inertMarkdown, pathsIn, wordsOf].map((f) => f(text)),
  ],
  citations: [[REPLY], (text) => markCitations(text, async (path) => ({ path, versions: ["a\nb\n"] }))],
  transcripts: [
    [storedText("transcripts/2026-12-25-tabs-or-spaces.md")],
    (text) => transcriptHtml(parseTranscript(text)),
  ],
  "member sets": [[storedText("debate.yaml")], parseSets],
  configs: [[storedText("config.json"), '// a\n{ "packs": ["cost"], "horizon": { "attempts": 2, }, }'], parseConfig],
  "roles' models": [[storedText("models.json")], (text) => parseSettings(ModelsFile, "models.json", text)],
  "OpenCode's config": [
    [OPENCODE],
    (text) => [
      secretHider({ OPENCODE_CONFIG_CONTENT: text }),
      withPlugin(text, "p"),
      new ConfigFile("c", text).add("v1", "p"),
    ],
  ],
  patterns: [
    ["src/{a,b}/**/[cd]+(e|f).ts"],
    (text) => requireConfig(JSON.stringify({ confirmPatterns: [text] })) && wildcardsOf(text, ""),
  ],
  plans: [[JSON.stringify(OUTLINE)], (text) => writingOf(Plan.parse({}), parseOutline(Plan.parse({}), text))],
  "memory entries": [
    [storedText("memory/src-add-js-takes-two-numbers-32644a52.md")],
    (text) => parseEntry("a", Buffer.from(text)),
  ],
  "scripts' headers": [
    [storedText("scripts/hello.sh")],
    (text) => limitsOf({ name: "a.sh", bytes: Buffer.from(text) }),
  ],
  "line tags": [[">>> 12#7QK2MD|text"], editByTag],
  versions: [["opencode v2.2.5\n"], (text) => judgeVersion("opencode", text)],
  "a check's command": [[`node --test "a b" 'c'`], (command) => toChecks([{ command }])],
  "shell commands": [
    ['A=1 npx c8 node -r ./a.js "$(dirname $0)/b.js" && python -m c.d # e\nfrom a import b\n', MANIFESTS.Makefile],
    (text) => [executedWords(text), mentionedWords(text), make.definition.recipes.commandsOf(text, new Set(["test"]))],
  ],
  "opt-outs": [
    ["// @ts-nocheck\n/* eslint-disable */\n# ruff: noqa\n"],
    (after) =>
      Promise.all(
        [node, python].map(({ tests }) => tests.withinSource.split({ path: "a.py", after, before: async () => "" })),
      ),
  ],
  Rust: [[RUST], (text) => withRustTests(withRustExamples(text, RUST), RUST)],
  TypeScript: [
    ['import { a } from "b"\n/** C. */\nexport class D extends E { f() {} }'],
    (text) => outlineOf("a.ts", text),
  ],
  Python: [['from .a import b\nclass C(D):\n    """E."""\n    def f(self): pass\n'], (text) => outlineOf("a.py", text)],
  "tsconfig.json": [
    ['{ "extends": "./b", "compilerOptions": { "paths": { "@/*": ["src/*"] } } }'],
    (text) => ScriptConfigs.read(new Set(["tsconfig.json"]), async ([path]) => new Map([[path, text]])),
  ],
  ...Object.fromEntries(
    Object.entries(MANIFESTS).map(([name, text]) => [name, [[text], (one) => readManifest(name, one)]]),
  ),
}

/** Its library takes seconds to recover from a long run of garbage, and lets other work run meanwhile. */
const SLOW = "Python"

describe("fuzzing", function () {
  this.timeout(TIMEOUT_MS)
  for (const [name, [samples, parse]] of Object.entries(PARSERS)) {
    it(`finds no crash or hang in the parser of ${name}`, () =>
      fuzz(name === SLOW ? times(10, 100) : times(40, 1000), mutatedText(samples), ({ make }) =>
        survive(() => parse(make())),
      ))
  }

  // Each of these once took exponential time, and would not end.
  it("ends on many comments in one line of a config", () => {
    const text = `{ "plugin": ["a" ${"/* b */ ".repeat(60)}] }`
    assert.match(new ConfigFile("c", text).add("v1", "p").text, /"a", "p"/)
  })

  it("ends on many double stars in a pattern, and then asks about more files", () => {
    assert.deepEqual(wildcardsOf("a/**/".repeat(60), "app"), ["app/*"])
  })

  it("ends on many references in a project file", () => {
    const project = `<Project><ItemGroup>${REFERENCE.repeat(60)}<None Include="a" /></ItemGroup></Project>`
    assert.match(
      manifestOf("a.csproj").restoreCheck(project, project.replace('"a" /', '"b" /'), () => true),
      /None Include="a"/,
    )
  })
})
