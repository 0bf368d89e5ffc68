/** Requirements that the environment, or the lockfile, does not meet. */
import { tmpdir } from "node:os"
import { join, posix } from "node:path"
import { execa } from "execa"
import * as z from "zod"
import { commandLine } from "../../protocol/checks"
import { parseToml, stringsOf, type Table, tableOf, valueAt } from "../shared/manifests"
import { readText, upFrom } from "../shared/packages"
import type { InstallQuestion, Unmet } from "../surroundings"
import type { Project } from "../toolchain"
import { findPython } from "./run"

const MANIFEST = /(^|\/)(pyproject\.toml|([\w-]+[-_])?requirements[^/]*\.txt|requirements\/[^/]+\.txt)$/
/** Lists that the checks do not need, so that a package of theirs may well be missing. */
const NEEDED_LIST = /^(requirements|base|common|(requirements[-_])?(dev|tests?|testing)([-_]requirements)?)$/
const LOCKFILES = ["uv.lock", "poetry.lock", "pdm.lock"]
/** These make an environment of their own from the manifest. */
const INSTALLS_ITSELF = /\b(tox|nox|hatch)\b/

/** Without `packaging`, which pip and pytest bring, it can tell only what is missing or pinned to another version. */
const ASK_PYTHON = `
import json, re, sys
from importlib import metadata
try:
    from packaging.requirements import Requirement
except ImportError:
    try:
        from pip._vendor.packaging.requirements import Requirement
    except ImportError:
        Requirement = None

def judge(line):
    try:
        asked = Requirement and Requirement(line)
    except ValueError:
        return True
    if (asked.marker and not asked.marker.evaluate({"extra": ""})) if asked else ";" in line:
        return True
    try:
        version = metadata.version(re.match(r"[\\w.-]+", line).group())
    except metadata.PackageNotFoundError:
        return None
    pinned = re.search(r"==\\s*([\\w.]+)$", line)
    fits = asked.specifier.contains(version, prereleases=True) if asked else not pinned or pinned.group(1) == version
    return fits or version

print(json.dumps([judge(line) for line in json.load(sys.stdin)]))
`
/** True when met, null when missing, and otherwise the version that is installed. */
const Answers = z.array(z.union([z.literal(true), z.null(), z.string()]))

interface Requirement {
  line: string
  isNeeded: boolean
}

const nameOf = (line: string) => (/^[\w.-]+/.exec(line)?.[0] ?? "").toLowerCase().replace(/[-_.]+/g, "-")

/** Poetry's `^` and `~` as ordinary ranges. */
function fromPoetry([name, value]: [string, unknown]) {
  const range = typeof value === "string" ? value : ""
  const [, operator, version = ""] = /^([\^~]?)(\d[\d.]*)$/.exec(range) ?? []
  if (operator === undefined) return /^[<>=!~]/.test(range) ? name + range : name
  if (operator === "") return `${name}==${version}`
  const parts = version.split(".")
  const fixed = operator === "~" ? 2 : parts.findIndex((part) => part !== "0") + 1 || parts.length
  return `${name}>=${version},==${parts.slice(0, fixed).join(".")}.*`
}

function inPyproject(manifest: Table): Requirement[] {
  const groups = ["project.optional-dependencies", "dependency-groups"].flatMap((key) =>
    Object.entries(tableOf(valueAt(manifest, key))),
  )
  const ofPoetry = Object.entries(tableOf(valueAt(manifest, "tool.poetry.dependencies")))
  return [
    ...stringsOf(valueAt(manifest, "project.dependencies")).map((line) => ({ line, isNeeded: true })),
    ...groups.flatMap(([group, lines]) =>
      stringsOf(lines).map((line) => ({ line, isNeeded: NEEDED_LIST.test(group) })),
    ),
    ...ofPoetry
      .filter(([name]) => name !== "python")
      .map((entry) => ({ line: fromPoetry(entry), isNeeded: typeof entry[1] === "string" })),
  ]
}

function requirementsIn(file: string, text: string): Requirement[] {
  if (file.endsWith(".toml")) return inPyproject(parseToml(text))
  const isNeeded = NEEDED_LIST.test(posix.basename(file, ".txt")) && !/(^|\/)docs?\//.test(file)
  const lines = text.split("\n").map((line) => line.replace(/(^|\s)(#|--|\\).*/s, "").trim())
  return lines.filter((line) => /^\w[\w.-]*\s*([[<>=!~;@]|$)/.test(line)).map((line) => ({ line, isNeeded }))
}

async function askPython({ root, env }: InstallQuestion, dir: string, lines: string[]) {
  const python = await findPython(dir, { cwd: join(root, dir), dependenciesRoot: root, env })
  // Outside the project, whose own modules could displace those that the script imports.
  const options = { cwd: tmpdir(), env, extendEnv: false, input: JSON.stringify(lines), timeout: 60_000 }
  const { stdout } = await execa(python, ["-B", "-c", ASK_PYTHON], options)
  return Answers.parse(JSON.parse(stdout.split("\n").at(-1) ?? ""))
}

async function notLocked(project: Project, file: string, requirements: Requirement[]) {
  if (!file.endsWith(".toml")) return []
  for (const name of LOCKFILES) {
    const text = await readText(project, posix.dirname(file), name)
    if (!text) continue
    const locked = new Set([...text.matchAll(/^name = "(.+)"/gm)].map(([, one = ""]) => nameOf(one)))
    const missing = requirements.filter(
      ({ line, isNeeded }) => isNeeded && !line.includes(";") && !locked.has(nameOf(line)),
    )
    return missing.map(({ line }) => `${line}, which ${name} does not have. Lock and install it`)
  }
  return []
}

export async function unmet(project: Project, asked: InstallQuestion): Promise<Unmet[]> {
  const found: Unmet[] = []
  for (const file of project.own(MANIFEST).filter((path) => asked.changed.includes(path))) {
    const dirs = upFrom(posix.dirname(file))
    const check = asked.checks.find(
      (one) => dirs.includes(one.dir) && (one.ecosystem === "python" || /\b(python|pytest)/.test(commandLine(one))),
    )
    if (!check || project.isSample(posix.dirname(file)) || INSTALLS_ITSELF.test(commandLine(check))) continue
    const requirements = requirementsIn(file, await readText(project, ".", file))
    const answers =
      requirements.length > 0
        ? await askPython(
            asked,
            check.dir,
            requirements.map(({ line }) => line),
          )
        : []
    const faults = requirements.flatMap(({ line, isNeeded }, index) => {
      const answer = answers[index]
      if (typeof answer === "string" && isNeeded) return `${line}, but ${answer} is installed. Install it`
      return answer === null && isNeeded ? `${line}, which is not installed. Install it` : []
    })
    faults.push(...(await notLocked(project, file, requirements)))
    found.push(...faults.map((fault) => ({ file, message: `${file} asks for ${fault}, then verify again.` })))
  }
  return found
}
