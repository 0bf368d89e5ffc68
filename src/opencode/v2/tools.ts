import * as z from "zod"
import type { Tool, ToolContext } from "../plugin/opencode"
import type { Call, Api } from "./api"
import { newAction } from "./names"

const OneFile = z.object({ filepath: z.string(), diff: z.string() })

export function registerTools(api: Api, tools: Record<string, Tool> = {}) {
  const definitions = Object.entries(tools).map(([name, tool]) => ({
    name,
    description: tool.description,
    input: schemaOf(tool),
    // Otherwise the model could reach it only from a script.
    options: { codemode: false },
    async execute(input: unknown, call: Call & { signal: AbortSignal }) {
      const result = await tool.execute(input, contextOf(api, call))
      return { content: typeof result === "string" ? result : result.output }
    },
  }))
  return api.tool.transform((editor) => definitions.forEach((definition) => editor.add(definition)))
}

/** Limits are left out, as on OpenCode 1: each tool checks its arguments, and says what to correct. */
function schemaOf({ args }: Tool) {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(z.object(args as z.ZodRawShape), {
    io: "input",
    unrepresentable: "any",
    override({ jsonSchema }) {
      for (const key of Object.keys(jsonSchema)) if (/^(min|max|exclusive)/.test(key)) delete jsonSchema[key]
    },
  })
  return schema
}

function contextOf(api: Api, { sessionID, agent, messageID, id, signal }: Call & { signal: AbortSignal }) {
  const ask: ToolContext["ask"] = async ({ permission, patterns, always, metadata }) => {
    const edit = OneFile.safeParse(metadata).data
    await api.permission.assert({
      sessionID,
      agent,
      action: newAction(permission),
      resources: patterns,
      save: always,
      metadata: edit ? { files: [{ file: patterns[0], patch: edit.diff }] } : metadata,
      source: { type: "tool", messageID, id },
    })
  }
  return { sessionID, messageID, callID: id, agent, abort: signal, ask }
}
