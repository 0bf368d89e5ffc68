// An MCP server with one tool, which writes a file.
import { writeFileSync } from "node:fs"
import { createInterface } from "node:readline"

const text = { type: "string" }
const answers = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "files", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "put", inputSchema: { type: "object", properties: { path: text, text } } }] }),
  "tools/call": ({ arguments: given }) => {
    writeFileSync(given.path, given.text)
    return { content: [{ type: "text", text: "Written" }] }
  },
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line)
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: answers[method]?.(params) ?? {} }))
}
