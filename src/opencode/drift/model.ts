import { once } from "node:events"
import { createServer, type IncomingMessage } from "node:http"
import type { AddressInfo } from "node:net"
import { json } from "node:stream/consumers"
import * as z from "zod"

const Content = z.union([z.string(), z.array(z.object({ text: z.string().optional() }))]).nullish()
const Parameters = z.object({ properties: z.record(z.string(), z.unknown()).optional() })
const Body = z.object({
  model: z.string(),
  messages: z.array(z.object({ role: z.string(), content: Content })),
  tools: z.array(z.object({ function: z.object({ name: z.string(), parameters: Parameters.optional() }) })).optional(),
})

export interface ModelRequest {
  model: string
  /** The names of each offered tool's arguments. */
  tools: Map<string, string[]>
  /** Tool results and user messages since the model last spoke. */
  latest: string
}

export type Call = { name: string; args: object }
export type Reply = string | Call[]

async function read(incoming: IncomingMessage): Promise<ModelRequest> {
  const { model, messages, tools = [] } = Body.parse(await json(incoming))
  const latest = messages
    .slice(messages.findLastIndex(({ role }) => role === "assistant") + 1)
    .filter(({ role }) => role !== "system")
    .flatMap(({ content }) => (Array.isArray(content) ? content.map(({ text }) => text) : content))
  const offered = tools.map(
    ({ function: tool }) => [tool.name, Object.keys(tool.parameters?.properties ?? {})] as const,
  )
  return { model, tools: new Map(offered), latest: latest.join("\n") }
}

function stream(model: string, reply: Reply, turn: number) {
  const calls = (typeof reply === "string" ? [] : reply).map(({ name, args }, index) => ({
    ...{ index, id: `call_${turn}_${index}`, type: "function" },
    function: { name, arguments: JSON.stringify(args) },
  }))
  const delta = { role: "assistant", ...(typeof reply === "string" ? { content: reply } : { tool_calls: calls }) }
  const chunks = [
    { choices: [{ index: 0, delta, finish_reason: null }] },
    { choices: [{ index: 0, delta: {}, finish_reason: calls.length > 0 ? "tool_calls" : "stop" }] },
    { choices: [], usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } },
  ].map((chunk) => JSON.stringify({ id: "self-test", model, created: 0, ...chunk }))
  return [...chunks, "[DONE]"].map((data) => `data: ${data}\n\n`).join("")
}

/** A scripted model on loopback that speaks the chat-completions protocol. */
export async function serveModel(script: (request: ModelRequest) => Promise<Reply>) {
  let turn = 0
  const server = createServer((incoming, response) => {
    read(incoming)
      .then(async (request) => stream(request.model, await script(request), turn++))
      .then(
        (body) => response.writeHead(200, { "content-type": "text/event-stream" }).end(body),
        // OpenCode does not retry this status.
        () => response.writeHead(400).end("The self-test's model cannot answer this request."),
      )
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close() {
      server.close()
      server.closeAllConnections()
    },
  }
}
