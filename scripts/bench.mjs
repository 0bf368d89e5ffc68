// npm run bench [-- name ...]. What follows `oracle` or `grades` is its own arguments.
import { readdirSync } from "node:fs"
import os from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { enableTypeScript, fail, install, ROOT, runScript } from "./lib/setup.mjs"

const SUFFIX = ".bench.ts"
const ON_CLONES = ["oracle", "grades"]

const known = readdirSync(join(ROOT, "bench"))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => file.slice(0, -SUFFIX.length))
const words = process.argv.slice(2)
const onClones = words.find((word) => ON_CLONES.includes(word))
const asked = onClones ? words.slice(0, words.indexOf(onClones) + 1) : words
const unknown = asked.find((name) => !known.includes(name))
if (unknown) fail(`There is no benchmark named ${unknown}. Usage: npm run bench [-- ${known.join(" ")}]`, 2)

/** A benchmark that breaks, or measures nothing and does not say why, counts as a miss. */
async function rowsOf(name) {
  try {
    const { default: measure } = await import(pathToFileURL(join(ROOT, "bench", name + SUFFIX)).href)
    const rows = await measure(ON_CLONES.includes(name) ? words.slice(asked.length) : undefined)
    if (rows?.skipped) {
      console.log(rows.skipped)
      return []
    }
    if (!rows?.length) throw new Error(`${name} returned no rows`)
    return rows
  } catch (error) {
    if (ON_CLONES.includes(name) && error instanceof ParallaxError) fail(error.message, 2)
    console.error(error)
    return [{ measure: name, value: "broke", target: "runs", met: false }]
  }
}

function printTable(rows) {
  const cells = rows.map(({ measure, value, target, met }) => [measure, value, target, met ? "yes" : "NO"].map(String))
  const header = ["Measure", "Value", "Target", "Met"]
  const widths = header.map((title, column) => Math.max(title.length, ...cells.map((row) => row[column].length)))
  for (const row of [header, widths.map((width) => "-".repeat(width)), ...cells])
    console.log(`| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
}

process.chdir(ROOT)
install()
runScript("build.mjs")
await enableTypeScript()
const { ParallaxError } = await import("../src/base/errors.ts")

const cpu = `${os.cpus()[0]?.model.trim()}, ${os.availableParallelism()} cores`
const system = `${os.type()} ${os.arch()}, Node.js ${process.versions.node}`
console.log(`${cpu}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ${system}, load ${os.loadavg()[0].toFixed(1)}`)

const all = []
for (const name of asked.length ? asked : known) {
  console.log(`\n${name}\n`)
  const rows = await rowsOf(name)
  if (rows.length > 0) printTable(rows)
  all.push(...rows)
}
const missed = all.filter(({ met }) => !met).length
console.log(`\n${all.length - missed} met, ${missed} missed`)
process.exit(missed ? 1 : 0)
