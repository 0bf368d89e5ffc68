// The limits come from the reference, so it cannot drift from the product.
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import { appendFileSync, readFileSync, symlinkSync, truncateSync } from "node:fs"
import { execa } from "execa"
import * as z from "zod"
import { refusedInputs } from "../../scripts/reference/comments"
import { messageOf } from "../../src/base/errors"
import { readText } from "../../src/base/files/files"
import { LIMITS } from "../../src/base/limits"
import { requireShortCommandLine } from "../../src/cli/input"
import { requireConfig } from "../../src/core/config/parse"
import { readJsonc } from "../../src/base/jsonc/read"
import { Engine } from "../../src/engine/engine"
import hashline from "../../src/features/packs/hashline"
import { importMemory } from "../../src/features/packs/memory/import"
import { damagedMemory, remember } from "../../src/features/packs/memory/memory"
import { limitsOf } from "../../src/features/packs/scripts/limits"
import { readScript } from "../../src/features/packs/scripts/manifest"
import { parseArgs } from "../../src/opencode/plugin/define-tool"
import { Plan } from "../../src/protocol/horizon"
import { TOOLS } from "../../src/protocol/tools"
import { parseReply } from "../../src/runs/debate/reply-text"
import { parseSets } from "../../src/runs/debate/sets-yaml"
import { Goals } from "../../src/runs/goal/goals"
import { writingOf } from "../../src/runs/horizon/outline"
import { orderOf } from "../../src/runs/task/command-line"
import { newTask } from "../../src/runs/task/orders"
import { PREFLIGHT } from "../support/adder"
import { CLI } from "../support/cli"
import { conductor } from "../support/debate"
import { startWork } from "../support/engine"
import { openStored } from "../support/formats"
import { makeProject } from "../support/project"
import { serveRaw } from "../support/raw-link"

const ROWS = refusedInputs()

const UNITS = { KB: 2 ** 10, MB: 2 ** 20 }
const amountOf = (limit) => parseInt(limit.replaceAll(",", "")) * (UNITS[limit.split(" ")[1]] ?? 1)

const text = (size) => "a".repeat(size)
const many = (size, item) => Array.from({ length: size }, () => item)
const preflight = (args) => parseArgs("parallax_preflight", TOOLS.parallax_preflight.args, { ...PREFLIGHT, ...args })

async function inProject(files = {}) {
  const project = makeProject(files, { git: false })
  const engine = await Engine.open(project.root)
  return { project, engine, workspace: engine.workspace }
}

async function sendOverLink(size, withToken) {
  const { server, open, logged } = await serveRaw()
  const { ask, closed } = await open({ withToken })
  if (!(await ask("ping", { padding: text(size) }))) await closed
  await server.dispose()
  if (logged[0]) throw new Error(logged[0])
}

/** Each gives the product an input of this size, and throws what it answers. */
const ATTEMPTS = {
  "All arguments of a tool call": (size) => preflight({ unknown: text(size) }),
  "A text in a preflight, receipt, plan or note": (size) => preflight({ criteria: text(size) }),
  "The files in `testChanges`": (size) => preflight({ testChanges: many(size, { path: "a", reason: "b" }) }),
  "The features of a Horizon plan": (size) =>
    writingOf(Plan.parse({}), { milestones: [{ name: "A", features: many(size, { name: "B", criteria: "C" }) }] }),
  "A task's outcome": (size) => newTask("id", "now", { type: "start", outcome: text(size) }),
  "A task's options": (size) => orderOf("parallax", `${"--full ".repeat(size)}Fix add`),
  "A goal's objective": async (size) => new Goals((await inProject()).workspace).create(null, text(size)),
  "A debate's topic or plan": async (size) => conductor((await inProject()).engine).start({ topic: text(size) }),
  "A debater's turn"(size) {
    const read = parseReply(`{ "turn": "${text(size)}" }`, z.object({ turn: z.string() }))
    if ("problem" in read) throw new Error(read.problem)
  },
  async "The diff of a review"(size) {
    const { engine, agent } = await startWork({})
    await agent.shell({ "a.js": text(size) })
    await conductor(engine).start({ kind: "diff", topic: "" })
  },
  "A new memory entry": async (size) => remember((await inProject()).workspace, { text: text(size), source: "user" }),
  async "A memory entry's file"(size) {
    const [refusal] = await damagedMemory((await inProject({ ".parallax/memory/a.md": text(size) })).workspace)
    if (refusal) throw new Error(refusal.message)
  },
  async "The entries of a memory import"(size) {
    // Storing this many would take long, so the first row is one that is refused next.
    const rows = JSON.stringify(many(size, {}))
    await importMemory((await inProject()).workspace, rows, "user").catch((error) => {
      if (!error.message.includes("row 1.")) throw error
    })
  },
  async "A file for `hashline_edit`"(size) {
    const { workspace } = await inProject({ a: text(size) })
    await hashline.tools.hashline_edit.run({ file: "a", edits: [] }, { workspace } as never)
  },
  "A script": async (size) => readScript((await inProject({ "a.sh": text(size) })).project.root, "a.sh"),
  "A script's header": (size) =>
    limitsOf({ name: "a", hash: "", bytes: Buffer.from(`# ---\n# timeout: 1\n# a: ${text(size)}`) }),
  // Windows would not start a process with this much.
  "The command line"(size) {
    process.argv.push(text(size))
    try {
      requireShortCommandLine()
    } finally {
      process.argv.pop()
    }
  },
  async "Standard input"(size) {
    const options = { cwd: (await inProject()).project.root, input: `${" ".repeat(size)}a`, reject: false }
    const { failed, stderr } = await execa(process.execPath, [CLI, "memory", "add", "-"], options)
    if (failed) throw new Error(stderr)
  },
  "`config.json`, `models.json` or a scripts manifest": (size) => requireConfig(" ".repeat(size)),
  "A pattern in `config.json`": (size) => requireConfig(JSON.stringify({ trivialPatterns: [text(size)] })),
  "`debate.yaml`": (size) =>
    parseSets(
      `version: 2\nparticipants: { a: { model: a/b }, b: { model: c/d } }\nsets: { s: { participants: [a, b] } }\n#${text(size)}`,
    ),
  "Nesting in typed JSON or a debater's reply"(size) {
    const { fault } = readJsonc("[".repeat(size) + "]".repeat(size))
    if (fault) throw new Error(fault.why)
  },
  async "OpenCode's config, a transcript or a frozen plan"(size) {
    const { project } = await inProject({ a: "" })
    truncateSync(project.path("a"), size)
    await readText(project.path("a"))
  },
  async "The attestations of a commit"(size) {
    const { project, engine } = await openStored()
    project.write({ ".git/note": text(size) })
    project.git("notes", "--ref", "parallax", "add", "-f", "-F", ".git/note")
    await engine.attestations.gate({ env: process.env })
  },
  "A message to the editor before the token": (size) => sendOverLink(size, false),
  "A message to the editor": (size) => sendOverLink(size, true),
}

describe("limits", () => {
  it("are all tried", () => assert.deepEqual(ROWS.map(({ input }) => input).sort(), Object.keys(ATTEMPTS).sort()))

  for (const { input, limit } of ROWS) {
    it(`${input}: ${limit}`, async () => {
      // A KB may be 1,000 bytes or 1,024, and a message has a frame around it.
      await ATTEMPTS[input](Math.floor(amountOf(limit) * (/[KM]B/.test(limit) ? 0.95 : 1)))
      const named = limit.replace(",", "").replace(/ (characters|levels)/, "")
      await assert.rejects(
        async () => ATTEMPTS[input](amountOf(limit) + 1),
        (error) => new RegExp(`\\b${named}\\b`).test(messageOf(error)),
      )
    })
  }

  it("a line past the limit of a log costs only itself", async () => {
    const { engine, workspace } = await openStored()
    for (const file of [engine.paths.ledger, engine.paths.journal]) {
      const whole = readFileSync(file)
      truncateSync(file, whole.length + LIMITS.logLine + 1)
      appendFileSync(file, file === engine.paths.journal ? `\n${whole.toString()}` : "\n")
    }
    const lines = await workspace.ledger.page({ limit: 9 })
    assert.deepEqual(
      lines.map(({ integrity }) => integrity),
      ["damaged", "sealed", "sealed"],
    )
    assert.deepEqual([(await workspace.journal.read()).changes.length, workspace.journal.damagedLines], [1, 1])
  })

  it("a device or a pipe in the place of a file is refused, and not read for ever", async function () {
    if (process.platform === "win32") this.skip()
    const makers = [(path) => symlinkSync("/dev/zero", path), (path) => execFileSync("mkfifo", [path])]
    for (const make of makers) {
      const { project, engine } = await inProject({ ".parallax/keep": "" })
      for (const name of ["config.json", "receipts.jsonl", "debate.yaml"]) make(project.path(`.parallax/${name}`))
      await assert.rejects(engine.config(), /config.json is not a plain file/)
      await assert.rejects(engine.tally(), /receipts.jsonl is not a plain file/)
      assert.match((await engine.debates.sets()).error, /is not a plain file/)
    }
  })
})
