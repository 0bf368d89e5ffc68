// A scripted language model on loopback that speaks the chat-completions protocol, and Anthropic's and Gemini's.
//
//   const model = await startModel((request) =>
//     request.step === 0 ? { toolCalls: [{ name: "write", args: { filePath: "a.txt", content: "hi" } }] } : { text: "done" })
//
// OpenCode never caps a turn, so a script must end in { text }.
import { createServer } from "node:http"
import { anthropic } from "./model-anthropic"
import { gemini } from "./model-gemini"

const USUAL_USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 }

/** Scripts see every request, and give every reply, in this format's terms. */
const chatCompletions = {
  serves: () => true,
  faultsOf: () => [],
  read: ({ model, messages = [], tools = [] }) => ({ model, messages, tools: tools.map((tool) => tool.function.name) }),

  async *reply({ text, rest, toolCalls, usage, finish }, model) {
    const event = (chunk) => `data: ${JSON.stringify({ id: "mock", model, created: 0, ...chunk })}`
    const delta = (delta, finish_reason = null) => event({ choices: [{ index: 0, delta, finish_reason }] })
    yield delta({ role: "assistant", content: text ?? "" })
    if (rest) for await (const content of rest instanceof Promise ? [rest] : rest) yield delta({ content })
    for (const [index, { id, name, args }] of toolCalls.entries()) {
      const call = { name, arguments: typeof args === "string" ? args : JSON.stringify(args) }
      yield delta({ tool_calls: [{ index, id, type: "function", function: call }] })
    }
    yield delta({}, finish)
    yield event({ choices: [], usage })
    yield "data: [DONE]"
  },
}

/** By the name of OpenCode's provider. The first that serves a path answers it. */
const FORMATS = { anthropic, google: gemini, mock: chatCompletions }

const textOf = (content) =>
  Array.isArray(content) ? content.map((part) => part.text ?? "").join("\n") : (content ?? "")
const textsOf = (messages, role) => messages.filter((m) => m.role === role).map((m) => textOf(m.content))

/** The view of a request that scripts branch on. */
function describeRequest(body, { url, headers }, signal) {
  const format = Object.keys(FORMATS).find((name) => FORMATS[name].serves(url))
  const faults = [...FORMATS[format].faultsOf(body)]
  if (faults.length > 0) throw new Error(`${format} refuses this request: ${faults.join("; ")}`)
  const { model, messages, tools } = FORMATS[format].read(body, url)
  const userAt = messages.findLastIndex((m) => m.role === "user")
  const turn = messages.slice(userAt + 1)
  const system = textsOf(messages, "system").join("\n")
  return {
    body,
    headers,
    signal, // aborts when OpenCode hangs up before the reply is complete
    at: Date.now(),
    format,
    model,
    messages,
    system,
    tools,
    prompt: textOf(messages[userAt]?.content), // the latest user message
    step: textsOf(turn, "assistant").length, // model replies since that message
    results: textsOf(turn, "tool"), // tool results since that message
    isTitle: /^You (are a title generator|name conversations)/.test(system),
  }
}

async function sendReply(response, request, { toolCalls = [], usage = USUAL_USAGE, ...reply }, nextCallId) {
  const calls = toolCalls.map(({ name, args = {} }) => ({ id: nextCallId(), name, args }))
  const finish = reply.finish ?? (calls.length > 0 ? "tool_calls" : "stop")
  response.writeHead(200, { "content-type": "text/event-stream" })
  const events = FORMATS[request.format].reply({ ...reply, toolCalls: calls, usage, finish }, request.model)
  for await (const event of events) response.write(`${event}\n\n`)
  response.end()
}

function sendError(response, { status, body = {}, headers = {} }) {
  response.writeHead(status, { "content-type": "application/json", ...headers })
  response.end(typeof body === "string" ? body : JSON.stringify(body))
}

/**
 * Starts the model. `script(request)` may be async and returns `{ text }`, `{ toolCalls: [{ name, args }] }` (both
 * also take `usage` and `finish`) or `{ status, body, headers }`. Requests for a session title never reach it.
 * With `rest`, a promise of more text, the reply stays open until that has come. As `mock`, it may be a stream of texts.
 * A script that throws, or a request that its provider would refuse, gives HTTP 400, which OpenCode does not retry, and an entry in `errors`.
 */
export async function startModel(script, { title = "Test session" } = {}) {
  const requests = []
  const titleRequests = []
  const errors = []
  let calls = 0

  const server = createServer(async (incoming, response) => {
    const hangUp = new AbortController()
    response.on("close", () => response.writableEnded || hangUp.abort())
    try {
      const body = JSON.parse(Buffer.concat(await incoming.toArray()).toString())
      const request = describeRequest(body, incoming, hangUp.signal)
      const log = request.isTitle ? titleRequests : requests
      log.push(request)
      const reply = request.isTitle ? { text: title } : await script(request)
      if (hangUp.signal.aborted) return
      if (reply.status) sendError(response, reply)
      else await sendReply(response, request, reply, () => `call_${++calls}`)
    } catch (error) {
      if (hangUp.signal.aborted) return
      errors.push(error)
      if (response.headersSent) response.destroy()
      else sendError(response, { status: 400, body: { error: { message: `The model's script threw: ${error}` } } })
    }
  })
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve))

  return {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    requests,
    titleRequests,
    errors,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  }
}
