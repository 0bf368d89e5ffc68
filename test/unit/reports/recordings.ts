import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { createOutputReader } from "../../../src/core/checks/reports"
import { makeProject } from "../../support/project"

const folder = fileURLToPath(new URL("../../fixtures/reports", import.meta.url))
const roots = new Map()

export const RECORDINGS = readdirSync(folder)
  .filter((file) => file.endsWith(".txt"))
  .map((file) => file.slice(0, -".txt".length))

/** The output of a real runner, as scripts/record-reports.mjs stored it. */
export const recording = (name, root = "/project") =>
  readFileSync(join(folder, `${name}.txt`), "utf8").replaceAll("/project", root.replaceAll("\\", "/"))

/** A folder with the project that recordings were made from. */
export function projectRoot(project) {
  if (!roots.has(project)) {
    const [, ...parts] = recording(`projects/${project}`).split(/^-- (.+) --\r?\n/m)
    const files = parts.flatMap((part, i) => (i % 2 === 0 ? [[part, parts[i + 1]]] : []))
    roots.set(project, makeProject(Object.fromEntries(files), { git: false }).root)
  }
  return roots.get(project)
}

export function read(chunks, where = { root: "/project", dir: "." }) {
  const reader = createOutputReader(where)
  for (const chunk of [chunks].flat()) reader.push(chunk)
  return reader.finish()
}

const MARKS = { passed: "+", failed: "x", skipped: "-" }

/** A reading in few words. Counts are passed/failed/skipped. */
export const outline = ({ report, failures }) => ({
  run: report && `${report.runner} ${Object.values(report.counts).join("/")}${report.complete ? "" : " incomplete"}`,
  tests: report?.tests.map(({ name, status }) => `${MARKS[status]} ${name}`) ?? [],
  failures: failures.map(({ test, file, line }) => `${test ?? "(no test)"}${file ? ` @ ${file}:${line}` : ""}`),
})
