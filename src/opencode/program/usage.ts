import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"
import { execa } from "execa"
import { ParallaxError } from "../../base/errors"
import { exists, parseJson } from "../../base/files/files"
import { oneLine } from "../../base/words"
import type { Environment } from "../../protocol/checks"
import { Usage } from "../../protocol/cost"

const TIMEOUT_MS = 60_000

/**
 * Node 20 has no SQLite, but OpenCode's program is a Bun, which has. Generations 1 and 2 share the file. The second
 * copies the first's messages under the same ids, and a fork copies messages from before it was made: each counts once.
 */
const READER = `
const db = new (require("bun:sqlite").Database)(process.env.PARALLAX_DB, { readonly: true })
db.run("PRAGMA busy_timeout = 5000")
const tables = db.query("SELECT name FROM sqlite_master").all().map(({ name }) => name)
const usage = { calls: [], sessions: {}, damaged: 0 }
const seen = new Set()
const layouts = [["message", "session"], ["session_message", "session_v2"]].filter((pair) => pair.every((name) => tables.includes(name)))
if (layouts.length === 0) throw new Error("it has no table of messages")
for (const [messages, sessions] of layouts) {
  for (const { id, parent_id, directory } of db.query("SELECT id, parent_id, directory FROM " + sessions).all())
    usage.sessions[id] ??= { parent: parent_id, directory, prompts: [] }
  const rows = db.query(
    "SELECT m.*, s.time_created AS began FROM " + messages + " m JOIN " + sessions +
    " s ON s.id = m.session_id WHERE m.time_created >= ? ORDER BY m.time_created")
  for (const row of rows.iterate(Number(process.env.PARALLAX_SINCE))) {
    if (seen.has(row.id)) continue
    seen.add(row.id)
    try {
      const { role = row.type, time, agent, mode, model, providerID, modelID, cost, tokens } = JSON.parse(row.data)
      const at = time?.created ?? row.time_created
      if (at < row.began) continue
      if (role === "user") usage.sessions[row.session_id].prompts.push(at)
      if (!tokens) continue
      const counts = { cost: cost ?? 0, input: tokens.input, output: tokens.output, reasoning: tokens.reasoning ?? 0,
        cacheRead: tokens.cache?.read ?? 0, cacheWrite: tokens.cache?.write ?? 0 }
      if (!Object.values(counts).every(Number.isFinite)) throw new Error()
      const name = (providerID ?? model?.providerID ?? "unknown") + "/" + (modelID ?? model?.id ?? "unknown")
      usage.calls.push({ session: row.session_id, at, agent: String(agent ?? mode ?? role), model: name, ...counts })
    } catch {
      usage.damaged++
    }
  }
}
await Bun.write(Bun.stdout, JSON.stringify(usage))`

function databaseOf(env: Environment) {
  const data = env.XDG_DATA_HOME || join(env.HOME ?? homedir(), ".local", "share")
  return resolve(data, "opencode", env.OPENCODE_DB || "opencode.db")
}

/** OpenCode's own record of model calls since a time. The database is opened read-only. */
export async function readUsage(opencode: string, env: Environment, since: number): Promise<Usage> {
  const file = databaseOf(env)
  if (!(await exists(file)))
    throw new ParallaxError(
      `OpenCode has no records at ${file}. Use it once, or set OPENCODE_DB to its database.`,
      "UNAVAILABLE",
    )
  // A program that ignored BUN_BE_BUN would take `run -` for a prompt, and send the reader to a model.
  const { failed, timedOut, stdout, stderr, shortMessage } = await execa(opencode, ["-"], {
    input: READER,
    // In the project, Bun would first run whatever its bunfig.toml names.
    cwd: dirname(file),
    env: { ...env, BUN_BE_BUN: "1", PARALLAX_DB: file, PARALLAX_SINCE: String(since) },
    extendEnv: false,
    timeout: TIMEOUT_MS,
    maxBuffer: 2 ** 29,
    reject: false,
  })
  const usage = failed ? undefined : Usage.safeParse(parseJson(stdout)).data
  if (usage) return usage
  if (timedOut) throw new ParallaxError(`Reading ${file} took over a minute. Ask for fewer days.`, "TIMEOUT")
  const why = /^(?:\w*error): (.*)/im.exec(stderr)?.[1] ?? shortMessage ?? "the answer made no sense"
  throw new ParallaxError(
    `Cannot read ${file}: ${oneLine(why)}. Check that OpenCode starts, and update Parallax.`,
    "CORRUPT_DATA",
  )
}
