/** pre-commit downloads its hooks, and many of them rewrite files. The known ones are called directly, to report only. */
import { quote } from "../../base/shell-line"
import type { Call, Followed } from "../known-checks"
import { stringsOf, tableOf } from "../shared/manifests"
import { asList, readYaml } from "../shared/yaml"
import type { Project } from "../toolchain"

const FILE = ".pre-commit-config.yaml"
const HOOKS = new Map([
  ["ruff", "ruff check"],
  ["ruff-check", "ruff check"],
  ["ruff-format", "ruff format --check"],
  ["black", "black --check"],
  ["isort", "isort --check"],
  ["flake8", "flake8"],
])

export async function followHooks({ words }: Call, project: Project): Promise<Followed[] | null> {
  if (words[1] !== "run") return words[1]?.startsWith("install") ? [] : null
  const config = tableOf(await readYaml(project, FILE))
  const hooks = asList(config.repos).flatMap((repository) => asList(tableOf(repository).hooks).map(tableOf))
  const asked = hooks.filter(({ id }) => words.includes(String(id)))
  const scripts: string[] = []
  const others: string[] = []
  for (const hook of asked.length > 0 ? asked : hooks) {
    const [id = ""] = stringsOf([hook.id])
    // A filter of its own leaves out files that the tool would look at.
    const command =
      !(hook.files ?? hook.exclude ?? hook.entry ?? hook.stages ?? config.files ?? config.exclude) && HOOKS.get(id)
    const options = stringsOf(hook.args).filter((word) => !/fix/.test(word))
    if (command) scripts.push([command, ...options.map(quote), "."].join(" "))
    else others.push(id)
  }
  if (scripts.length === 0) return null
  const rest = others.length > 0 ? [`pre-commit hooks ${others.map(quote).join(" ")}`] : []
  return [{ name: "pre-commit", file: FILE, dir: ".", scripts: [...scripts, ...rest] }]
}
