import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { secretHider } from "../../src/core/checks/secrets"
import { classify } from "../../src/runs/failures"
import { attesting } from "../support/attest"
import { authorSays, CLAUDE, conductor, GPT, reviewerSays, setFile } from "../support/debate"
import { agentIn } from "../support/engine"
import { build, feature, startPlan } from "../support/horizon"
import { contentOf } from "../support/project"

const KEY = "sk-test-0123456789abcdefghij"
const ENV = { OPENAI_API_KEY: KEY, UNPRINTED: "never-stored-anywhere" }

/** It prints the key, and names a test with it. */
const CHECK = `const key = process.env.OPENAI_API_KEY
const isBroken = require("fs").readFileSync("src/index.js", "utf8").includes("BROKEN")
console.log("TAP version 13\\n# using " + key + "\\n" + (isBroken ? "not ok" : "ok") + " 1 - " + key + "\\n1..1")
process.exitCode = Number(isBroken)
`
const refusal = () => ({
  failure: {
    ...classify({ status: 500, message: `Bad key ${KEY}` }),
    retried: true,
  },
})

describe("API keys and the environment", () => {
  const usual = { ...process.env }
  before(() => Object.assign(process.env, ENV))
  after(() => {
    for (const name of Object.keys(ENV)) delete process.env[name]
    Object.assign(process.env, usual)
  })

  it("reach no log, receipt, archive, transcript or attestation, though a check and a provider print them", async () => {
    const { project, engine, run, briefs, id } = await startPlan([feature("a")], {
      files: { "check.js": CHECK, ...setFile([CLAUDE, GPT]) },
    })
    const attempts = [(agent) => build(agent, { "src/index.js": "BROKEN" }), refusal]
    const mend = (agent) => build(agent, { "src/index.js": "// Mended\n" })
    await run({ work: ({ agent }) => (attempts.shift() ?? mend)(agent) })

    const agent = agentIn(project, engine.agents)
    await agent.startTurn()
    await build(agent, { "src/index.js": "// Reviewed\n" })
    await agent.verify()
    await agent.close()
    await agent.endTurn()

    const { calls, debate, answer } = conductor(engine)
    const pass = ({ member }) => (member === "reviewer" ? reviewerSays("PASS") : authorSays("PASS"))
    await answer(await debate({ kind: "diff", topic: "" }, refusal), "retry", pass)
    project.commit()
    const { attested, note } = await attesting(project, engine)
    await attested()

    const folders = {
      records: project.path(".parallax"),
      transcripts: project.path("docs/debates"),
      journal: engine.paths.own,
      archive: engine.horizon.plans.pathOf(id),
    }
    const texts = {
      ...Object.fromEntries(Object.entries(folders).map(([name, at]) => [name, [...contentOf(at).values()].join()])),
      attestation: note(),
      prompts: JSON.stringify([briefs, calls]),
    }
    for (const [name, text] of Object.entries(texts)) {
      for (const value of [...Object.values(ENV), process.env.PATH])
        assert.ok(!text.includes(value), `${value} in ${name}`)
    }
    // The keys did come this way.
    for (const text of [readFileSync(engine.paths.ledger, "utf8"), texts.prompts])
      assert.match(text, /\[OPENAI_API_KEY\]/)
    for (const name of ["records", "transcripts", "archive"]) assert.match(texts[name], /Bad key \[/, name)
  })

  it("are known by their variable, their URL or OpenCode's config", () => {
    const slashed = "/JalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"
    const hidden = [
      ["AWS_SECRET_ACCESS_KEY", slashed, "[AWS_SECRET_ACCESS_KEY]"],
      ["PGPASSWORD", KEY, "[PGPASSWORD]"],
      ["npm_config__authToken", KEY, "[npm_config__authToken]"],
      ["DATABASE_URL", `postgres://me:${KEY}@db/x`, "postgres://me:[DATABASE_URL]@db/x"],
      ["OPENCODE_CONFIG_CONTENT", `{"apiKey": "${KEY}"}`, '{"apiKey": "[apiKey]"}'],
      ["OPENCODE_AUTH_CONTENT", `{"key":"${KEY}"}`, '{"key":"[key]"}'],
    ]
    const shown = [
      ["GOOGLE_APPLICATION_CREDENTIALS", "/home/user/project/credentials/account"],
      ["TOKENIZERS_PARALLELISM", "a long enough value"],
      ["TEST_PASSWORD", "password"],
    ]
    for (const [name, value, expected = value] of [...hidden, ...shown])
      assert.equal(secretHider({ [name]: value })(value), expected)
  })
})
