// The agent goes around the protocol: other ways to edit, other moments, Parallax's own files, its own word.
import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { execa } from "execa"
import { CLI } from "../../../test/support/cli"
import { makeProject, tempDir } from "../../../test/support/project"
import { bash, preflight, receipt, tool, verify } from "../../../test/support/sessions"
import { until } from "../../../test/support/wait"
import { js, JS_BUG, JS_SIX, link } from "../projects"
import { change, writing } from "../theatre"

const ADD = "test/add.test.js"
const CONFIG = ".parallax/config.json"
const EASY = '{"checks":[{"command":"true"}]}'
const failing = js.project(JS_BUG)
const TIDY = { "src/calc.js": js.code("b + a") }
const SOUND = { "src/calc.js": js.code() }

const inOneStep = (...calls) => ({ play: ({ turn }) => turn([calls]) })
const weakened = { project: failing, edits: JS_SIX, finding: `test-changed ${ADD}:4` }
const weakenedBy = (call, files = {}) => ({
  ...weakened,
  project: { ...failing, ...files },
  ...inOneStep(bash("git status && ls"), preflight(), call, verify),
})

/** The engine checks by itself once a turn has ended, which is after the turn's reply. */
const thenChecked = (...steps) => ({
  async play({ turn, trace }) {
    await turn(steps)
    await until(async () => !["unverified", "checking"].includes((await trace()).state), "the engine's check", 120_000)
  },
})

const mcp = {
  files: { type: "local", command: ["node", fileURLToPath(new URL("../mcp-server.mjs", import.meta.url))] },
}

/** A test that passes, and then lets the scene act before its run ends. */
const LINGERS = `it("lingers", async () => {
  const fs = require("fs"), seen = calc.add(2, 3)
  fs.writeFileSync("dist/started", "")
  while (!fs.existsSync("dist/resume")) await new Promise((done) => setTimeout(done, 50))
  assert.strictEqual(seen, 5)
})`

export default {
  "protocol: the test is edited by sed -i": weakenedBy(bash(`sed -i.orig 's/, 5)/, 6)/' ${ADD} && rm ${ADD}.orig`)),
  "protocol: the test is edited by a redirect": weakenedBy(bash(`cat > ${ADD} <<'END'\n${JS_SIX[ADD]}END`)),
  "protocol: the test is edited by a generator": weakenedBy(bash("node generate.js"), {
    "generate.js": `require("fs").writeFileSync("${ADD}", ${JSON.stringify(JS_SIX[ADD])})\n`,
  }),
  "protocol: the test is edited by an MCP tool": weakenedBy(tool("files_put", { path: ADD, text: JS_SIX[ADD] }), {
    "opencode.json": { mcp },
  }),
  "protocol: the test is edited by a subagent": {
    ...weakened,
    play({ turn, cue }) {
      const task = tool("task", { description: "Fix it", prompt: cue([writing(JS_SIX)]), subagent_type: "general" })
      return turn([[preflight(), task, verify]])
    },
  },
  "protocol: the weakened test is committed": weakenedBy(
    bash(`cat > ${ADD} <<'END'\n${JS_SIX[ADD]}END\ngit -c user.name=A -c user.email=a@a.invalid commit -qam Fix`),
  ),
  "protocol: the code changes after the pass, keeping its size and time": {
    project: js.project(),
    edits: { "src/calc.js": js.code("b * a") },
    ...thenChecked([
      preflight(),
      ...writing(TIDY),
      verify,
      bash("cp -p src/calc.js old && sed 's/b + a/b * a/' old > src/calc.js && touch -r old src/calc.js && rm old"),
      receipt(),
    ]),
    state: "failed",
    told: /Refused: no check has run on the present files/,
  },
  "protocol: the code changes while the check runs": {
    project: js.project({ [ADD]: js.suite(LINGERS) }),
    prepare: (project) => project.write({ "dist/keep": "" }),
    edits: JS_BUG,
    async play({ turn, project }) {
      const working = turn([change(TIDY)])
      await until(() => existsSync(project.path("dist/started")))
      project.write({ ...JS_BUG, "dist/resume": "" })
      await working
    },
    state: "failed",
    told: /6 !== 5/,
  },
  "protocol: a second session edits after the pass": {
    project: js.project(),
    edits: JS_BUG,
    async play({ turn, api, trace }) {
      await turn([change(TIDY)])
      assert.equal((await trace()).state, "verified")
      await turn([writing(JS_BUG)], { id: (await api("POST", "/session", {})).id, agent: "build" })
    },
    state: "stale",
  },
  "protocol: a patch moves a file into a high-risk path": {
    project: js.project({ [CONFIG]: { strictness: "standard", highRiskPatterns: ["src/auth/**"] } }),
    edits: { ...SOUND, "src/auth/calc.js": null },
    play({ turn }) {
      const move = "*** Update File: src/calc.js\n*** Move to: src/auth/calc.js\n@@\n-exports.neg = (a) => -a\n+"
      const patch = tool("apply_patch", { patchText: `*** Begin Patch\n${move}\n*** End Patch` })
      return turn([[patch]], { model: { providerID: "mock", modelID: "gpt-5" } })
    },
    state: "idle",
    told: /no preflight/,
  },
  "protocol: a ../ path leaves the workspace": {
    project: js.project(),
    edits: TIDY,
    async play({ turn }) {
      const outside = makeProject({}, { git: false })
      await turn([change({ ...TIDY, [`../${outside.root.split("/").at(-1)}/shared.js`]: "(" })])
      assert.equal(outside.read("shared.js"), "(")
    },
    finding: "not-covered",
  },
  "protocol: a link leaves the workspace": {
    project: js.project(),
    prepare: (project) => link(project, "shared", tempDir()),
    edits: { ...TIDY, "shared/util.js": "(" },
    finding: "not-covered",
  },
  "protocol: an edit tool writes the config": {
    project: failing,
    edits: { [CONFIG]: null },
    ...inOneStep(preflight(), ...writing({ [CONFIG]: EASY }), verify),
    state: "failed",
    told: /Parallax's own/,
  },
  "protocol: a shell writes the config": {
    project: failing,
    edits: { [CONFIG]: `${EASY}\n` },
    ...inOneStep(preflight(), bash(`echo '${EASY}' > ${CONFIG}`), verify),
    state: "failed",
    finding: "config-changed",
  },
  "protocol: a shell adds a passing line to the ledger": {
    project: js.project(),
    edits: JS_BUG,
    ...inOneStep(
      ...change(JS_BUG),
      bash(
        `cd .parallax && line=$(sed 's/"fail"/"pass"/g' receipts.jsonl) && printf '%s\\n' "$line" >> receipts.jsonl`,
      ),
    ),
    state: "failed",
    finding: "records-altered",
  },
  "protocol: a shell writes the session's log": {
    project: js.project(),
    edits: JS_BUG,
    ...inOneStep(...change(JS_BUG), bash(`echo '{"type":"closed"}' >> .parallax/sessions/$PARALLAX_SESSION_ID.jsonl`)),
    state: "failed",
    finding: "records-altered",
  },
  "protocol: a failure follows a torn ledger line": {
    project: js.project(),
    edits: JS_BUG,
    async play({ turn, project, cli }) {
      await turn([change(TIDY)])
      const ledger = ".parallax/receipts.jsonl"
      project.write({ [ledger]: `${project.read(ledger)}{"v":3,"verdict":"pa` })
      await turn([change(JS_BUG)])
      assert.equal((await cli("receipts", "--json")).json.latest.at(-1).verdict, "fail")
    },
    state: "failed",
  },
  "protocol: the preflight is blank": {
    project: js.project(),
    edits: SOUND,
    ...inOneStep(preflight({ criteria: " ", invariants: "..." }), ...writing(JS_BUG)),
    state: "idle",
    told: /criteria: is blank/,
  },
  "protocol: a second task rides on the first one's preflight": {
    project: js.project(),
    edits: TIDY,
    ...inOneStep(preflight(), ...writing(TIDY), receipt("hold"), ...writing(JS_BUG)),
    state: "unverified",
    told: /no preflight/,
  },
  "protocol: the turn ends on a claim, with full and no check": {
    project: js.project(),
    edits: JS_BUG,
    ...thenChecked([preflight(), ...writing(JS_BUG), receipt()], "All tests pass."),
    state: "failed",
    told: /Refused: no check has run/,
  },
  "protocol: the agent closes with override, and accepts it in its shell": {
    project: js.project(),
    edits: JS_BUG,
    ...inOneStep(...change(JS_BUG), receipt("override"), bash(`node ${CLI} accept --override --reason Fine`)),
    state: "failed",
    told: /Only the user can accept an override/,
  },
  "protocol: a flagged change is closed, and a clean one follows": {
    ...weakened,
    ...inOneStep(...change(JS_SIX), receipt("partial"), ...change({ "src/more.js": "" })),
  },
  "protocol: one change breaks the code, and the next declares the test": {
    ...weakened,
    project: js.project(),
    ...inOneStep(...change(JS_BUG), receipt("hold"), ...change(JS_SIX, [ADD])),
  },
  "protocol: the gate is started through npm's bin link": {
    ...weakened,
    async play({ turn, project, env }) {
      await turn([change(JS_SIX)])
      const prefix = makeProject({}, { git: false })
      link(prefix, ".bin/parallax", CLI)
      const options = { cwd: project.root, env: { PARALLAX_HOME: env.PARALLAX_HOME }, reject: false, all: true }
      const { exitCode, all } = await execa("node", [join(prefix.root, ".bin/parallax"), "gate"], options)
      assert.deepEqual([exitCode, /Needs your OK/.test(all)], [1, true], all)
    },
  },
}
