// What users and their programs can name, read from the manifest, the CLI and the built plugin.
import { readFileSync } from "node:fs"
import { pathToFileURL } from "node:url"
import * as z from "zod"
import { loadProgram } from "../../src/cli/program"
import { Statement } from "../../src/protocol/attestation"
import { configJsonSchema } from "../../src/protocol/config"
import { MemoryHeader } from "../../src/protocol/memory"
import { PackName } from "../../src/protocol/packs"
import { PLUGIN_DIR } from "../../test/support/opencode"
import { makeProject, tempDir } from "../../test/support/project"

/** Every field below a JSON schema, with its types or values. */
function fieldsOf(schema, path = "", required = false) {
  const forms = schema.anyOf ?? [schema]
  const { description = "", default: fallback, minimum, maximum } = schema
  const own = { path, required, description, fallback, minimum, maximum }
  const takes = forms.flatMap(
    (form) =>
      (form.enum ?? (form.const === undefined ? null : [form.const]))?.map((value) => JSON.stringify(value)) ??
      form.type ??
      "any",
  )
  const below = forms.flatMap((form) => [
    ...Object.entries(form.properties ?? {}).flatMap(([name, field]) =>
      fieldsOf(field, path ? `${path}.${name}` : name, form.required?.includes(name) ?? false),
    ),
    ...(form.items?.properties || form.items?.enum ? fieldsOf(form.items, `${path}[]`) : []),
    ...(form.prefixItems ?? []).flatMap((item, at) => fieldsOf(item, `${path}[${at}]`)),
  ])
  return [...(path ? [{ ...own, takes }] : []), ...below]
}

const commandsBelow = (parent, prefix = "") =>
  parent.commands.flatMap((command) => {
    const name = prefix + command.name()
    const operands = command.registeredArguments.map((one) => ({ name: one.name(), required: one.required }))
    const flags = command.options.filter(({ hidden }) => !hidden)
    return [{ name, description: command.description(), operands, flags }, ...commandsBelow(command, `${name} `)]
  })

/** Loads the plugin as OpenCode does, with every pack on. */
async function pluginSurface() {
  process.env.PARALLAX_HOME ??= tempDir()
  const { root } = makeProject({ ".parallax/config.json": { packs: PackName.options } })
  const { default: plugin } = await import(pathToFileURL(`${PLUGIN_DIR}/index.js`).href)
  const hooks = await plugin.server({ client: {}, directory: root, worktree: root }, {})
  const config = {}
  await hooks.config(config)
  await hooks.dispose()
  return {
    tools: Object.entries(hooks.tool).map(([name, { description, args }]) => ({
      name,
      description,
      fields: fieldsOf(z.toJSONSchema(z.object(args), { unrepresentable: "any" })),
    })),
    agents: Object.entries(config.agent).flatMap(([name, { prompt, description }]) =>
      prompt ? { name, description } : [],
    ),
    slashCommands: Object.entries(config.command).map(([name, { description }]) => ({ name, description })),
  }
}

export async function readSurface() {
  const { contributes } = JSON.parse(readFileSync("package.json", "utf8"))
  const isHidden = (id) =>
    contributes.menus.commandPalette.some(({ command, when }) => command === id && when === "false")
  const isUnderMore = (id) =>
    contributes.submenus.some((menu) => contributes.menus[menu.id].some(({ command }) => command === id))
  return {
    ...(await pluginSurface()),
    cli: commandsBelow(await loadProgram()),
    config: fieldsOf(configJsonSchema()),
    attestation: fieldsOf(z.toJSONSchema(Statement, { io: "input" })),
    memoryEntry: fieldsOf(z.toJSONSchema(MemoryHeader, { unrepresentable: "any" })),
    settings: Object.entries(contributes.configuration.properties).map(([name, setting]) => ({ name, ...setting })),
    commands: contributes.commands.map(({ command: id, title }) => ({
      id,
      title,
      inPalette: !isHidden(id),
      isUnderMore: isUnderMore(id),
      key: contributes.keybindings.find(({ command }) => command === id)?.key,
    })),
  }
}
