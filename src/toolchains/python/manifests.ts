import { copyValues, parseToml, restoringIn, TOML_FORMAT, valueAt } from "../shared/manifests"
import type { Manifest, RestoreCheck } from "../toolchain"

const TOOLS = "pytest coverage tox nox mypy pyright basedpyright ty ruff pylint poe taskipy pdm.scripts hatch.envs"
const CHECK_SETTINGS = [...TOOLS.split(" ").map((tool) => `tool.${tool}`), "project.entry-points.pytest11"]

const setupCfg: RestoreCheck = (original, present) => {
  const sections = (text: string, wanted: boolean) =>
    text
      .split(/^(?=\[)/m)
      .filter(
        (section) =>
          /^\[(tool:pytest|pytest|coverage|mypy|flake8|tox|testenv|nosetests|aliases)/.test(section) === wanted,
      )
      .map((section) => `${section.trim()}\n`)
      .join("\n")
  if (sections(original, true) === sections(present, true)) return null
  return `${sections(present, false)}\n${sections(original, true)}`
}

export const manifests: Manifest[] = [
  {
    name: /^pyproject\.toml$/,
    restoreCheck: restoringIn(TOML_FORMAT, (original, present) => [copyValues(original, present, CHECK_SETTINGS)]),
    dependencies: (text) => [valueAt(parseToml(text), "project.dependencies") ?? []].flat(),
  },
  { name: /^setup\.cfg$/, restoreCheck: setupCfg },
]
