// A workspace that holds the files of test/fixtures/formats/1.
import { execFileSync } from "node:child_process"
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { Engine } from "../../src/engine/engine"
import { makeProject, tempDir } from "./project"

export const STORED_PLAN = "e90531a0"

export const stored = (...parts) => join("test/fixtures/formats/1", ...parts)
export const storedText = (file) => readFileSync(stored(file), "utf8")

export const recordsOf = (text) =>
  text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line, (key, value) => (key === "seal" ? undefined : value)))

export async function openStored() {
  const project = makeProject({}, { git: false })
  project.git("init", "-q", "-b", "main")
  execFileSync("git", ["fast-import", "--quiet"], { cwd: project.root, input: storedText("project.git.txt") })
  project.git("-c", "core.autocrlf=false", "reset", "-q", "--hard")
  project.git("notes", "--ref", "parallax", "add", "-m", storedText("attestation.jsonl"))

  const engine = await Engine.open(project.root, { home: tempDir() })
  const { state, home, own } = engine.paths
  const places = [
    [state, ["config.json", "debate.yaml", "receipts.jsonl", "sessions", "debates", "plans", "transcripts"]],
    [state, ["memory", "models.json", "scripts"]],
    [home, ["key", "horizon"]],
    [own, ["journal.jsonl", "tasks.jsonl", "goals.jsonl", "scripts.jsonl", "debate-consents.jsonl", "codemap"]],
  ]
  for (const [folder, names] of places)
    for (const name of names) cpSync(stored(name), join(folder, name), { recursive: true })
  mkdirSync(join(own, "horizon"))
  writeFileSync(join(own, "horizon", STORED_PLAN), "")
  return { project, engine, workspace: engine.workspace }
}
