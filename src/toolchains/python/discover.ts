import { posix } from "node:path"
import { isWithin } from "../../base/files/paths"
import type { Check } from "../../protocol/checks"
import { parseToml, tableOf } from "../shared/manifests"
import {
  dirsOf,
  groupByOwner,
  joinDir,
  MOST_FILES_READ,
  NATIVE_LANGUAGES,
  readText,
  relativeTo,
  upFrom,
} from "../shared/packages"
import { byFolder, setOf } from "../shared/path-index"
import type { Package, Project } from "../toolchain"

const MANIFEST =
  /(^|\/)(pyproject\.toml|setup\.cfg|\.?pytest\.(ini|toml)|tox\.ini|Pipfile|[\w-]*requirements[\w.-]*\.txt)$/
/** These mark a project, unless they are modules of an importable package. */
const ENTRY_SCRIPT = /(^|\/)(setup|manage)\.py$/
const NATIVE_BUILD = /ext[-_]modules|Extension\(|cython|scikit[-_]build|mesonpy|pybind11|cffi|maturin/i
const NOT_COMPILED = String.raw`[\\/](\.[^\\/]+|venv|site-packages|node_modules|vendor|fixtures|testdata)[\\/]`

function pythonCheck(dir: string, name: string, args: string[], runsTests = true): Check {
  return { id: `${dir}:python:${name}`, command: "python", args, dir, ecosystem: "python", runsTests }
}

/** unittest would pass over plain functions and classes in silence. */
function needsPytest(code: string) {
  return /^[ \t]*(import|from) pytest\b|^(async )?def test|^class Test\w*(\((object)?\))?:/m.test(code)
}

async function usesPytest(project: Project, settings: string, tests: string[]) {
  if (/\bpytest\b/.test(settings.replace(/#.*/g, ""))) return true
  for (const path of tests.slice(0, MOST_FILES_READ)) if (needsPytest((await project.read(path)) ?? "")) return true
  return false
}

/** unittest descends only into folders with an `__init__.py`, so every other folder of tests needs a run of its own. */
function unittestChecks(dir: string, tests: string[], paths: Set<string>) {
  const checks = tests.map((path) => {
    const isStart = (folder: string) => folder === dir || !paths.has(joinDir(folder, "__init__.py"))
    const start = relativeTo(dir, upFrom(posix.dirname(path)).find(isStart) ?? dir)
    const folder = start === "." ? [] : [start]
    const pattern = posix.basename(path).startsWith("test") ? [] : ["*_test.py"]
    const options = [...folder.flatMap((value) => ["-s", value]), ...pattern.flatMap((value) => ["-p", value])]
    const name = ["unittest", ...folder, ...pattern].join(":")
    return pythonCheck(dir, name, ["-m", "unittest", "discover", "-v", ...options])
  })
  return [...new Map(checks.map((check) => [check.id, check])).values()]
}

/** Where tests that no manifest owns are run from: the folder that their imports start in. */
function startOf(project: Project, test: string) {
  const paths = setOf(project.paths)
  const rootIsTaken = byFolder(project.paths)
    .get(".")
    ?.some((path) => project.isPackageManifest(path))
  const beside = /^(?:(.*?)\/)??tests?\//.exec(test)
  if (!beside && !rootIsTaken) return "."
  const start = beside ? (beside[1] ?? ".") : posix.dirname(test)
  return upFrom(start).find((dir) => !paths.has(joinDir(dir, "__init__.py"))) ?? "."
}

/** Path dependencies in the spelling of pip, Poetry, uv and PDM, and uv's workspace members by name. */
function dependenciesOf(dir: string, settings: string, dirsByName: Map<string, string>) {
  const paths = settings.matchAll(/(?:path\s*=\s*["']|^-e\s+|^(?=\.)|file:(?:\/\/\/\$\{\w+\}\/)?)([\w./-]+)/gm)
  const names = settings.matchAll(/^"?([\w.-]+)"?\s*=\s*\{[^}\n]*workspace\s*=\s*true|["']([\w.-]+)\s*["'[<>=~]/gm)
  return [
    ...[...paths].map((match) => joinDir(dir, match[1] ?? ".")),
    ...[...names].flatMap((match) => dirsByName.get(normalName(match[1] ?? match[2] ?? "")) ?? []),
  ]
}

const normalName = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "-")

export async function discover(project: Project): Promise<Package[]> {
  const sources = project.own(/\.py$/)
  if (sources.length === 0) return []
  const paths = setOf(project.paths)
  const isModule = (path: string) => paths.has(joinDir(posix.dirname(path), "__init__.py"))
  const manifests = [...project.own(MANIFEST), ...sources.filter((path) => ENTRY_SCRIPT.test(path) && !isModule(path))]
  const declared = dirsOf(manifests).filter((dir) => !project.isSample(dir) && !/(^|\/)(docs?|\.\w+)(\/|$)/.test(dir))
  const unowned = sources.filter((path) => project.isTestFile(path) && !declared.some((dir) => isWithin(dir, path)))
  const owned = groupByOwner([...new Set([...declared, ...unowned.map((path) => startOf(project, path))])], sources)

  const settings = new Map<string, string>()
  const dirsByName = new Map<string, string>()
  const settingFiles = [...manifests, ...project.own(/(^|\/)requirements\/[^/]+\.txt$/)]
  for (const [dir, group] of groupByOwner([...owned.keys()], settingFiles)) {
    const texts = await Promise.all(group.map((path) => readText(project, ".", path)))
    const { name } = tableOf(parseToml(texts[group.indexOf(joinDir(dir, "pyproject.toml"))] ?? "").project)
    if (typeof name === "string") dirsByName.set(normalName(name), dir)
    // Names count too: an empty pytest.ini is enough to choose pytest.
    settings.set(dir, [...group.map((path) => posix.basename(path)), ...texts].join("\n"))
  }

  async function checksOf(dir: string, own: string[]) {
    const tests = own.filter((path) => project.isTestFile(path))
    if (tests.length === 0)
      return [pythonCheck(dir, "compileall", ["-m", "compileall", "-q", "-x", NOT_COMPILED, "."], false)]
    const inherited = upFrom(dir).map((folder) => settings.get(folder) ?? "")
    const hasConftest = own.some((path) => posix.basename(path) === "conftest.py")
    if (hasConftest || (await usesPytest(project, inherited.join("\n"), tests)))
      return [pythonCheck(dir, "pytest", ["-m", "pytest", "-v", "-rA"])]
    if (/django/i.test(own.includes(joinDir(dir, "manage.py")) ? await readText(project, dir, "manage.py") : ""))
      return [pythonCheck(dir, "django", ["manage.py", "test", "--noinput", "-v", "2"])]
    return unittestChecks(dir, tests, paths)
  }

  const packages: Package[] = []
  for (const [dir, own] of owned) {
    if (own.length === 0) continue
    const checks = await checksOf(dir, own)
    const text = settings.get(dir) ?? ""
    packages.push({
      dir,
      ecosystem: "python",
      languages: ["python", ...(NATIVE_BUILD.test(text) ? NATIVE_LANGUAGES : [])],
      checks,
      fanOut: checks.filter((check) => !check.runsTests),
      dependsOn: dependenciesOf(dir, text, dirsByName),
      members: [...owned.keys()].filter((other) => other !== dir && isWithin(dir, other)),
    })
  }
  return packages
}
