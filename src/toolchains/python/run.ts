import { mkdtemp, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join, posix, resolve } from "node:path"
import { uniq } from "es-toolkit"
import { execa } from "execa"
import { ParallaxError } from "../../base/errors"
import { isWithin } from "../../base/files/paths"
import { describePath, firstExecutable, isReachable, onPath, type SearchPlace } from "../../base/process/programs"
import { type Check, commandLine } from "../../protocol/checks"
import { upFrom } from "../shared/packages"
import type { PickedTests, Running } from "../running"
import type { ProjectFiles } from "../toolchain"
import { forgetBytecode } from "./bytecode"

const PYTEST_SETTINGS = ["pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"]
const NO_MODULE = /^(.*python[\w.]*): No module named (\S+)$/im
const NO_TESTS = /^NO TESTS RAN|^OK \(skipped|\b(no tests ran|\d+ (deselected|skipped|warnings?)) in \d/m

const isWindows = process.platform === "win32"

/** Poetry keeps its environments outside the project, under a name that only it knows. */
async function poetryEnvironment(dir: string, place: SearchPlace) {
  const cwd = join(place.dependenciesRoot, dir)
  const poetry =
    (await isReachable(join(cwd, "poetry.lock"))) && (await firstExecutable(onPath("poetry", place), place.env))
  if (!poetry) return []
  const options = { cwd, env: place.env, extendEnv: false, stdin: "ignore", timeout: 10_000, reject: false } as const
  const { failed, stdout } = await execa(poetry, ["env", "info", "--path"], options)
  return failed || !stdout.trim() ? [] : [stdout.trim()]
}

export async function findPython(dir: string, place: SearchPlace) {
  const { env, dependenciesRoot } = place
  const interpreter = (home: string) => join(home, isWindows ? "Scripts" : "bin", "python")
  const names = [env.UV_PROJECT_ENVIRONMENT, ".venv", "venv"].filter((name): name is string => Boolean(name))
  const homes = upFrom(dir).flatMap((folder) => names.map((name) => resolve(dependenciesRoot, folder, name)))
  if (env.VIRTUAL_ENV) homes.push(env.VIRTUAL_ENV)
  // On Windows, python3 is often only a stub that opens the Store.
  const system = (isWindows ? ["python", "py"] : ["python3", "python"]).flatMap((name) => onPath(name, place))
  const found =
    (await firstExecutable(homes.map(interpreter), env)) ??
    (await firstExecutable([...(await poetryEnvironment(dir, place)).map(interpreter), ...system], env))
  if (found) return found
  throw new ParallaxError(
    `Python was not found in ${homes.join(", ")} or on ${describePath(env)}. Install it or create a virtual environment.`,
    "UNAVAILABLE",
  )
}

/** pytest runs a file that it is given even when the project's settings leave it out. */
async function pytestCollects(check: Check, tests: string[], files: ProjectFiles) {
  const settings = upFrom(check.dir).flatMap((dir) => PYTEST_SETTINGS.map((name) => posix.join(dir, name)))
  const isRelevant = (path: string) =>
    settings.includes(path) ||
    (posix.basename(path) === "conftest.py" &&
      tests.some((test) => isWithin(posix.dirname(path), posix.join(check.dir, test))))
  const text = (await Promise.all(files.paths.filter(isRelevant).map((path) => files.read(path)))).join("\n")
  if (/--ignore|collect_ignore|ignore_collect|norecursedirs|python_files/.test(text)) return false
  const listed = /^testpaths\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)/m.exec(text)?.[1]?.match(/[\w./*-]+/g)
  return tests.every((test) => !listed || listed.some((dir) => isWithin(posix.join(dir, "."), test)))
}

async function narrow(check: Check, tests: string[], files: ProjectFiles) {
  if (!tests.every((path) => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path))) return null
  if (check.args[1] === "pytest") return (await pytestCollects(check, tests, files)) ? [...check.args, ...tests] : null
  // Naming modules would change how unittest imports and names them, so only its one pattern is narrowed.
  const [test = ""] = tests
  const start = check.args.includes("-s") ? (check.args[check.args.indexOf("-s") + 1] ?? ".") : "."
  if (check.args[1] !== "unittest" || check.args.includes("-p") || tests.length > 1) return null
  const name = posix.basename(test)
  return isWithin(start, test) && name.startsWith("test") ? [...check.args, "-p", name] : null
}

/** Both runners take `-k` for a part of a test's name. */
async function pick(check: Check, { paths, names }: PickedTests, files: ProjectFiles) {
  const plain = names.map((name) => name.join(" > ").replace(/\[.*/s, "").split(" > ").slice(-2))
  if (check.args.includes("-k") || !plain.flat().every((word) => /^\w+$/.test(word))) return null
  const args = (await narrow(check, paths, files)) ?? check.args
  if (check.args[1] === "pytest") return [...args, "-k", uniq(plain.map((name) => name.join(" and "))).join(" or ")]
  return check.args[1] === "unittest" ? [...args, ...uniq(plain.map((name) => `-k${name.join(".")}`))] : null
}

const TYPED =
  /^((uv|poetry) run )?((\S*\/)?python[\d.]* -m )?(pytest|unittest)( discover| -[qvx]+| --tb=\w+| tests?\/?)*$/

export const run: Running = {
  runners: ["pytest", "unittest"],
  removedVariables: [/^(PYTEST_CURRENT_TEST|PYTEST_XDIST_WORKER\w*|PY_COLORS)$/],
  variables: { PYTHONDONTWRITEBYTECODE: "1" },
  async prepare(check, _cwd, env) {
    // compileall writes bytecode whatever PYTHONDONTWRITEBYTECODE says.
    if (!check.args.includes("compileall")) return undefined
    const bytecode = await mkdtemp(join(env.TMPDIR ?? tmpdir(), "parallax-bytecode-"))
    env.PYTHONPYCACHEPREFIX = bytecode
    return () => rm(bytecode, { recursive: true, force: true })
  },
  forget: forgetBytecode,
  programs: { python: findPython },
  explainMissing(output, report) {
    if (!report && output.includes("No module named 'django'"))
      return "Django is not installed for this Python. Install it there, or create the project's .venv with it."
    const [, python, module] = NO_MODULE.exec(output) ?? []
    if (!module || report) return undefined
    return `${module} is not installed for ${python}. Install it there, or create the project's .venv with it.`
  },
  foundNoTests: (check, exitCode, output) =>
    exitCode === 5 && NO_TESTS.test(output.slice(-500))
      ? /\b(pytest|unittest)\b/.exec(commandLine(check))?.[1]
      : undefined,
  narrow,
  pick,
  isTypedAs: (command, { args }) => TYPED.test(command) && command.includes(args[1] ?? ""),
}
