import { format, resolveConfig } from "prettier"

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
const argumentsOf = (fields) =>
  fields.flatMap(({ path, required }) => (/[.[]/.test(path) ? [] : code(required ? path : `${path}?`))).join(", ")

export async function renderPage({ tools, agents, slashCommands, cli, config, settings, commands }) {
  const page = `# Reference

\`npm run reference\` writes this page from the source.

## Editor commands

Each begins with **Parallax:** in the palette. On macOS, use Cmd for Ctrl.

${table(
  ["Command", "Id", "Keys"],
  commands.filter(({ inPalette }) => inPalette).map(({ title, id, key }) => [title, code(id), key ? code(key) : ""]),
)}

## Editor settings

${table(
  ["Setting", "Default", "Meaning"],
  settings.map((one) => [
    code(one.name),
    code(JSON.stringify(one.default)),
    prose(one.markdownDescription ?? one.description),
  ]),
)}

## Command line

\`parallax COMMAND --help\` explains each flag.

${table(
  ["Command", "Does", "Flags"],
  cli.map((one) => [code(usageOf(one)), prose(one.description), one.flags.map(({ long }) => code(long)).join(" ")]),
)}

## Commands in OpenCode

${table(
  ["Command", "Does"],
  slashCommands.map(({ name, description }) => [code(`/${name}`), prose(description)]),
)}

## Agents

${table(
  ["Agent", "Role"],
  agents.map(({ name, description }) => [code(name), prose(description)]),
)}

## Tools

The tools of a [pack](packs.md) exist only while it is on.

${table(
  ["Tool", "Arguments", "What the model is told"],
  tools.map(({ name, fields, description }) => [code(name), argumentsOf(fields), prose(description)]),
)}

## Keys of \`.parallax/config.json\`

${table(
  ["Key", "Default", "Meaning"],
  config
    .filter(({ description }) => description)
    .map(({ path, fallback, description }) => [
      code(path),
      isPlain(fallback) ? code(JSON.stringify(fallback)) : "",
      prose(description),
    ]),
)}
`
  return format(page, { ...(await resolveConfig(PAGE)), filepath: PAGE })
}
