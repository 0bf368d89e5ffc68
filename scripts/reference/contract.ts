// The public contract as lines. A release may add lines, and never takes one away.
import { adder, FIXED, quickConfig } from "../../test/support/adder"
import { parallax } from "../../test/support/cli"
import { startWork } from "../../test/support/engine"

export const CONTRACT = "test/fixtures/contract.txt"

/** A field that becomes required would break callers, so each object's required fields make one line. */
function linesOfFields(owner, fields) {
  const parentOf = (path) => path.replace(/\.?[^.]*$/, "")
  const parents = [...new Set(["", ...fields.map(({ path }) => parentOf(path))])]
  const requiredIn = (parent) => fields.filter(({ path, required }) => required && parentOf(path) === parent)
  return [
    ...fields.flatMap(({ path, takes }) => takes.map((value) => `${owner} ${path} takes ${value}`)),
    ...parents.map(
      (parent) =>
        `${owner} ${parent || "itself"} needs ${
          requiredIn(parent)
            .map(({ path }) => path)
            .sort()
            .join(", ") || "nothing"
        }`,
    ),
  ]
}

function shapeOf(value, path) {
  if (value === null) return [`${path} exists`]
  const kind = Array.isArray(value) ? "array" : typeof value
  const below =
    kind === "array"
      ? value.flatMap((item) => shapeOf(item, `${path}[]`))
      : Object.entries(kind === "object" ? value : {}).flatMap(([key, inner]) => shapeOf(inner, `${path}.${key}`))
  return [`${path} exists`, `${path} is ${kind}`, ...below]
}

const REPORTS = [
  ...["trace", "receipts", "gate", "diff", "checkpoints", "storage", "scores", "verify", "accept", "pre-commit"],
  ...["memory add Sums-are-in-cents", "memory search cents", "memory list", "models", "scripts", "undo --yes", "redo"],
  ...["scores --weekly", "code index", "code query add", "code neighbours src/add.js", "goal create Add-up"],
]

/** What the CLI's JSON holds after one verified change. */
async function linesOfJson() {
  const { project, agent } = await startWork(adder(quickConfig()))
  await agent.preflight()
  await agent.edit({ "src/add.js": FIXED })
  await agent.verify()
  await agent.close()
  await agent.endTurn()
  project.git("add", "src")
  const lines = []
  for (const report of REPORTS) {
    const { json } = await parallax(project.root, [...report.split(" "), "--json"])
    lines.push(...shapeOf(json, `json of ${report}: $`))
  }
  return lines
}

export async function contractOf({ tools, agents, slashCommands, cli, config, settings, commands }) {
  const lines = [
    ...tools.flatMap(({ name, fields }) => linesOfFields(`tool ${name}:`, fields)),
    ...agents.map(({ name }) => `agent ${name}`),
    ...slashCommands.map(({ name }) => `slash command /${name}`),
    ...cli.flatMap(({ name, operands, flags }) => [
      `cli ${name}: needs ${operands.filter(({ required }) => required).length} operands`,
      ...flags.flatMap(({ long, short, required }) =>
        [long, short].flatMap((flag) => (flag ? `cli ${name}: ${flag}${required ? " VALUE" : ""}` : [])),
      ),
    ]),
    ...linesOfFields("config:", config),
    ...settings.map(({ name, type }) => `setting ${name} is ${type}`),
    ...commands.map(({ id }) => `editor command ${id}`),
    ...(await linesOfJson()),
  ]
  return [...new Set(lines)].sort()
}
