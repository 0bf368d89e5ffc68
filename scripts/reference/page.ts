import { readFileSync } from "node:fs"
import { format, resolveConfig } from "prettier"
import { OPENCODE_2_LIMITS } from "../../src/protocol/opencode-2"
import { cutInputs, membersOf, refusedInputs } from "./comments"
import { CONTRACT } from "./contract"

export const PAGE = "docs/reference.md"

const code = (text) => `\`${text}\``
const prose = (text = "") => text.replace(/`[^`]*`|[<*_]/g, (part) => (part.length > 1 ? part : `\\${part}`))
const table = (headings, rows) =>
  [headings, headings.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n")
const isPlain = (value) => value !== undefined && (typeof value !== "object" || Array.isArray(value))

const usageOf = ({ name, operands }) =>
  [name, ...operands.map((one) => (one.required ? `<${one.name}>` : `[${one.name}]`))].join(" ")

const choicesOf = ({ takes }) => takes.filter((value) => value.startsWith('"')).map((value) => JSON.parse(value))

function valuesOf(field) {
  const { takes, minimum, maximum } = field
  if (choicesOf(field).length > 0) return choicesOf(field).map(code).join(", ")
  const hasRange = minimum !== undefined && maximum < Number.MAX_SAFE_INTEGER
  return hasRange ? `${minimum} to ${maximum}` : [...new Set(takes)].join(" or ")
}

function argumentOf(field) {
  const name = code(field.required ? field.path : `${field.path}?`)
  return choicesOf(field).length > 0 ? `${name} (${valuesOf(field)})` : name
}

/** An item of a list has a row only where it takes a choice of names. */
const withoutItems = (fields) => fields.filter((one) => !one.path.endsWith("]") || choicesOf(one).length > 0)

const fieldTable = (fields) =>
  table(
    ["Field", "Holds", "Meaning"],
    withoutItems(fields).map((one) => [code(one.path), valuesOf(one), prose(one.description)]),
  )

const meaningTable = (heading, constant) =>
  table(
    [heading, "Meaning"],
    membersOf(constant).map(({ name, meaning }) => [code(name), meaning]),
  )

function commandEntry(command) {
  const flags = command.flags
    .filter(({ long }) => long !== "--json")
    .map(({ flags, description, argChoices }) => {
      const choices = argChoices && `one of ${argChoices.map(code).join(", ")}`
      const meaning = [prose(description), choices].filter(Boolean).join("; ")
      return `\n  - ${code(flags)}${meaning && `: ${meaning}`}`
    })
  return `- **${code(`parallax ${usageOf(command)}`)}**: ${prose(command.description)}${flags.join("")}`
}

/** The contract has the keys that the commands really printed. */
function jsonRows() {
  const keysOf = {}
  const lines = readFileSync(CONTRACT, "utf8").matchAll(/^json of (.+): \$(?:\[\])?\.(\w+) exists/gm)
  for (const [, report, key] of lines) (keysOf[report] ??= []).push(key)
  return Object.entries(keysOf)
    .filter(([, keys]) => !keys.includes("error"))
    .map(([report, keys]) => [code(report), keys.map(code).join(", ")])
}

const sectionsOf = ({ tools, agents, slashCommands, cli, config, settings, commands, attestation, memoryEntry }) => ({
  States: [meaningTable("State", "STATE_WORDS")],
  Findings: [
    "[When a change is not green](evidence.md) says what to do about one, and which are questions.",
    meaningTable("Kind", "FindingKind"),
  ],
  Config: [
    "These are the keys of [`.parallax/config.json`](setup.md#configure-a-project).",
    table(
      ["Key", "Takes", "Default", "Meaning"],
      withoutItems(config).map((one) => [
        code(one.path),
        valuesOf(one),
        isPlain(one.fallback) ? code(JSON.stringify(one.fallback)) : "",
        prose(one.description),
      ]),
    ),
  ],
  "Editor commands": [
    "Each begins with **Parallax:** in the palette, and some appear only when they apply. Those marked * are under **More Commands…** instead, and in the Protocol view's menu. On macOS, use Cmd for Ctrl.",
    table(
      ["Command", "Id", "Keys"],
      commands
        .filter((one) => one.inPalette || one.isUnderMore)
        .map(({ title, id, key, isUnderMore }) => [
          isUnderMore ? `${title} \\*` : title,
          code(id),
          key ? code(key) : "",
        ]),
    ),
  ],
  "Editor settings": [
    table(
      ["Setting", "Default", "Meaning"],
      settings.map((one) => [
        code(one.name),
        code(JSON.stringify(one.default)),
        prose(one.markdownDescription ?? one.description),
      ]),
    ),
  ],
  "Commands in OpenCode": [
    table(
      ["Command", "Does"],
      slashCommands.map(({ name, description }) => [code(`/${name}`), prose(description)]),
    ),
  ],
  "Command line": [
    "Every command that reports also takes `--json`. Exit codes are 0 for yes, 1 for no, and 2 for wrong use or nothing to judge.",
    cli.map(commandEntry).join("\n"),
  ],
  "JSON output": [
    "With `--json`, these examples print an object, or a list of objects, with at least these keys.",
    table(["Command", "Keys"], jsonRows()),
  ],
  "Status codes": [
    'With `--json`, a command that fails prints `{ "error": "...", "status": "CONFLICT" }`. The result of a pack\'s tool begins with the same codes.',
    meaningTable("Code", "STATUS_CODES"),
  ],
  Agents: [
    table(
      ["Agent", "Role"],
      agents.map(({ name, description }) => [code(name), prose(description)]),
    ),
  ],
  Tools: [
    "The tools of a [pack](packs.md) exist only while it is on.",
    table(
      ["Tool", "Arguments", "What the model is told"],
      tools.map(({ name, fields, description }) => [
        code(name),
        withoutItems(fields).map(argumentOf).join(", "),
        prose(description),
      ]),
    ),
  ],
  "Not on OpenCode 2": [
    table(
      ["What does not work", "Instead"],
      OPENCODE_2_LIMITS.map(({ name, instead }) => [name, instead]),
    ),
  ],
  Limits: [
    "Past these limits the input is refused, and nothing is changed.",
    table(
      ["Input", "Limit"],
      refusedInputs().map(({ input, limit }) => [input, limit]),
    ),
    "Past these, Parallax goes on with less.",
    table(
      ["Input", "Limit", "Past it"],
      cutInputs().map(({ input, limit, past }) => [input, limit, past]),
    ),
  ],
  "Attestation notes": [
    "`git notes --ref parallax show` prints a commit's [in-toto](https://in-toto.io) statements, one to a line.",
    fieldTable(attestation),
  ],
  "Memory entries": ["An entry is Markdown, with optional YAML front matter.", fieldTable(memoryEntry)],
})

export async function renderPage(surface) {
  const sections = Object.entries(sectionsOf(surface))
  const page = [
    "# Reference",
    "`npm run reference` writes this page from the source.",
    sections.map(([title]) => `[${title}](#${title.toLowerCase().replaceAll(" ", "-")})`).join(" · "),
    ...sections.flatMap(([title, parts]) => [`## ${title}`, ...parts]),
  ].join("\n\n")
  return format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE })
}
