import { readdir } from "node:fs/promises"
import { join } from "node:path"
import { failAt } from "../shared/tally"
import { position } from "../shared/text"
import type { Toolchain } from "../toolchain"
import { audit } from "./audit"
import { ci } from "./ci"
import { copy } from "./copy"
import { discover } from "./discover"
import { pythonFrames } from "./frames"
import { grading } from "./grading"
import { manifests } from "./manifests"
import { explainPytest, pytest } from "./pytest"
import { run } from "./run"
import { tests } from "./test-code"
import { unittest } from "./unittest"
import { unmet } from "./unmet"

async function packageFolders(dir: string) {
  const versions = await readdir(join(dir, "lib")).catch(() => [])
  return ["Lib", ...versions.map((name) => join("lib", name))].map((lib) => join(dir, lib, "site-packages"))
}

function importsIn(text: string) {
  const imports = [...text.matchAll(/^[ \t]*(?:from\s+\.*(\w[\w.]*|\.)\s+import\s+(\w+)|import\s+([\w.]+))/gm)]
  const modules = imports.flatMap(([, from, name, whole]) => (from ? [from, `${from}.${name}`] : [whole ?? ""]))
  return modules.map((name) => name.replaceAll(".", "/"))
}

export const python: Toolchain = {
  name: "python",
  ecosystems: ["python"],
  files: {
    languages: { python: ["py", "pyi", "pyw", "pyx", "pxd"] },
    checkedBy: [[/\b(pytest|unittest|mypy|tox)\b/, ["python"]]],
    lockfiles: ["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"],
    dependencyNames: /^((requirements|constraints).*\.(txt|in)|Pipfile|setup\.py)$/,
    checkNames: [
      /^(pyproject|\.?pytest|\.?ruff|uv|poetry|hatch)\.toml$|^(\.?pytest|tox|\.?mypy)\.ini$|^setup\.(py|cfg)$/,
      /^(noxfile\.py|Pipfile|pyrightconfig\.json|\.flake8|\.?pylintrc|\.coveragerc)$|^([\w-]+[-_])?requirements.*\.(txt|in)$/,
    ],
    testNames: /^test_.*\.py$|_test\.py$|^tests?\.py$/,
    testSupport: /(^|\/)conftest\.py$/,
    runsAsTest: (_path, name) => /^test(?!ing|util|helper|base|case|lib|settings)\w+\.py$/.test(name),
    pluginNames: /^conftest\.py$/,
    loadedAnywhere: /\.py$/,
    indexName: "__init__",
    toolFolders: /(^|\/)(__pycache__|htmlcov|[^/]+\.egg-info|\.((pytest|mypy|ruff)_cache|hypothesis|tox|nox|venv))\//,
    outputNames: /\.py[co]$|^\.coverage(\..+)?$/,
    caches: ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"],
  },
  discover,
  ci,
  advice: "test_*.py files",
  manifests,
  installed: {
    audit,
    unmet,
    folders: ["site-packages", "dist-packages"],
    programFolders: [".venv", "venv"],
    environment: {
      marker: "pyvenv.cfg",
      usualName: "venv",
      variable: "VIRTUAL_ENV",
      packageFolders,
      launcher: /^(#!|'{3}exec' ).*python/m,
    },
  },
  run,
  output: {
    readers: [
      { read: pytest, looseness: 1 },
      { read: unittest, looseness: 2 },
    ],
    errorLines: [
      /^(\S+\.pyi?):(\d{1,9})(?::\d{1,9})?: (error: .*|[A-Z]+\d+:? .*)$/s,
      /^ +(\S.*\.pyi?):(\d{1,9}):\d{1,9} - (error: .*)$/s,
    ],
    readErrors: (tally, place) => (text, recent) => {
      // ruff gives the place on the line after the rule.
      const [arrow] = position(/^ *--> (.+\.pyi?:.+)$/.exec(text)?.[1] ?? "")
      if (arrow) failAt(tally, place, arrow, recent.at(-1) ?? "")
      if (/^(?:Syntax|Indentation|Tab)Error: /.test(text))
        failAt(tally, place, pythonFrames(recent.slice(-3))[0] ?? {}, text)
    },
    failure: /^[ \t]*(Traceback \(|E {3})/,
    noise: [/::.* PASSED\b/],
    junit: {
      suiteOfUniqueNames: "pytest",
      testFiles: (module) => [`${module}.py`],
      explain: (lines, place, file) =>
        lines.some((line) => line.startsWith("E ")) ? explainPytest(lines, place, file) : undefined,
    },
  },
  tests,
  definition: {
    interpreters: /^(python[\d.]*|py)$/,
    wrappers: /^(uv|poetry|pipenv|pdm|coverage)$/,
    endings: [".py", "/__main__.py"],
    importsIn,
    configNames: /^(tox\.ini|noxfile\.py)$/,
    settings: /(^|\/)(\.?pytest\.(ini|toml)|tox\.ini|[^/]+\.(dist|egg)-info\/entry_points\.txt)$/,
    shadowsRunner:
      /^(src\/)?(_?pytest|pluggy|unittest|doctest|compileall|mypy|coverage|(site|user)customize)(\.py$|\/)/,
  },
  copy,
  grading,
}
