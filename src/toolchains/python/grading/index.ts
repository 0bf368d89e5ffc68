import { mkdir, writeFile } from "node:fs/promises"
import { delimiter, join, posix } from "node:path"
import { compact, uniq } from "es-toolkit"
import { digest } from "../../../base/hash"
import { splitShell } from "../../../base/shell-line"
import { type Check, commandLine } from "../../../protocol/checks"
import type { GradedCopy, Grading, TestCommands } from "../../grading"
import { ci } from "../ci"
import { hooksOf, SELECTION, SITECUSTOMIZE } from "./hooks"
import { read } from "./read"

const RUNNER = /\b(py\.?test|unittest|manage\.py test|django(-admin)? test)\b/

async function prepare({ harness, env, isConfined }: GradedCopy) {
  const folder = join(harness.folder, "python")
  await mkdir(folder, { recursive: true })
  await writeFile(join(folder, "sitecustomize.py"), SITECUSTOMIZE)
  await writeFile(join(folder, "hooks.py"), hooksOf(harness, isConfined))
  return { PYTHONPATH: compact([folder, env.PYTHONPATH]).join(delimiter) }
}

async function startsRunner(check: Check, { files }: GradedCopy, recipes: string) {
  if (check.ecosystem === "python") return true
  const words = commandLine(check).split(/\s+/)
  const scripts = words.map((word) => posix.join(check.dir, word))
  const texts = await Promise.all(scripts.filter((path) => files.paths.includes(path)).map((path) => files.read(path)))
  return RUNNER.test([words.join(" "), recipes, ...texts].join("\n"))
}

function isLint(words: string[]) {
  const command = words.join(" ").replace(new RegExp(`^(${ci.prefix?.source})+`), "")
  return ci.tools?.find((tool) => tool.command.test(command))?.kind === "lint"
}

/** A formatter or a type checker would stop at the probes. */
function withoutLint(check: Check): Check {
  const lints = check.shell ? splitShell(check.command).filter(({ words }) => isLint(words)) : []
  const command = lints.reduce((line, { written }) => line.replace(written.join(" "), "true"), check.command)
  return { ...check, command }
}

/** pytest's file, or unittest's class and module. */
function surroundingsOf(key: string) {
  if (/::|\.py$/.test(key)) return key.split("::", 1)
  const parts = key.split(".")
  return [key, parts.slice(0, -1).join("."), parts.slice(0, -2).join(".")].filter(Boolean)
}

/** The hooks select the tests, so the command stays as it is, whatever starts the runner. */
async function commandsFor(check: Check, copy: GradedCopy, recipes: string): Promise<TestCommands | null> {
  if (!(await startsRunner(check, copy, recipes))) return null
  const all = withoutLint(check)
  return {
    all,
    async some(keys, { stopsEarly, withNeighbours }) {
      const wanted = (withNeighbours ? keys?.flatMap(surroundingsOf) : keys) ?? []
      const content = [stopsEarly ? "stop" : "", ...uniq(wanted)].join("\n")
      const selection = join(copy.harness.folder, "python", `selection-${digest(content)}`)
      await writeFile(selection, content)
      return [{ ...all, env: { ...all.env, [SELECTION]: selection } }]
    },
  }
}

/** As the readers of pytest's and unittest's output name a test. */
function nameOf(key: string) {
  const [, path = key, parameters = ""] = /^([^[]*)(.*)$/s.exec(key) ?? []
  if (path.includes("::")) return path.split("::").slice(1).join(" > ") + parameters
  return path.endsWith(".py") ? key : path.split(".").slice(-2).join(" > ") + parameters
}

export const grading: Grading = { files: /\.pyw?$/, read, prepare, commandsFor, nameOf }
