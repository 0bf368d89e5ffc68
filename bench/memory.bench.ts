// A search in 10,000 entries against grep. The entries are sentences from the documentation of Node.js.
import assert from "node:assert/strict"
import { readdirSync, readFileSync } from "node:fs"
import { execa } from "execa"
import { Engine } from "../src/engine/engine"
import { formatEntry } from "../src/features/packs/memory/entry-file"
import { searchMemory } from "../src/features/packs/memory/memory"
import { makeProject } from "../test/support/project"
import { median, timed } from "./timing"

const ENTRIES = 10_000
const ROUNDS = 9
const TYPES = "node_modules/@types/node"
const QUERIES = ["certificate", "stream", "certifcate", "createReadStream", "when is the socket closed after an error"]

function sentences() {
  const sources = readdirSync(TYPES, { recursive: true }).filter((file) => file.endsWith(".d.ts"))
  const lines = sources
    .sort()
    .flatMap((file) => readFileSync(`${TYPES}/${file}`, "utf8").match(/(?<=^\s+\* ).*/gm) ?? [])
  return [...new Set(lines.join(" ").split(/(?<=\.) +/))].filter(({ length }) => length > 40 && length < 300)
}

export default async function measureMemory() {
  const said = sentences()
  const files = Array.from({ length: ENTRIES }, (_, n) => {
    const text = `${said[n % said.length]} ${said[(n * 7919 + Math.floor(n / said.length)) % said.length]}`
    const entry = {
      id: `entry-${n}`,
      text,
      kind: "note",
      source: "user",
      created: new Date(n).toISOString(),
      files: {},
    }
    return [`.parallax/memory/${entry.id}.md`, formatEntry(entry)]
  })
  const project = makeProject(Object.fromEntries(files), { git: false })
  const { workspace } = await Engine.open(project.root)
  const cold = await timed(() => searchMemory(workspace, "first"))

  const rows = []
  for (const query of QUERIES) {
    const times = { ours: [], grep: [] }
    for (let round = 0; round < ROUNDS; round++) {
      times.ours.push(await timed(async () => assert.equal((await searchMemory(workspace, query)).length, 10)))
      const grep = () => execa("grep", ["-ri", query, project.path(".parallax/memory")], { reject: false })
      times.grep.push(await timed(async () => assert.ok((await grep()).exitCode <= 1)))
    }
    const [ours, grep] = [median(times.ours), median(times.grep)]
    rows.push({
      measure: `"${query}" in ${ENTRIES} entries / grep -ri`,
      value: `${(ours / grep).toFixed(2)} (${ours.toFixed(1)} / ${grep.toFixed(0)} ms)`,
      target: "below 1",
      met: ours < grep,
    })
  }
  console.log(`The first search, which reads and indexes every entry: ${cold.toFixed(0)} ms\n`)
  return rows
}
