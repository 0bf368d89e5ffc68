// Anthropic's Messages API, for ./model. Its refusals are written from the public reference, not recorded from the service.
const blocksOf = (content = []) => (typeof content === "string" ? [{ type: "text", text: content }] : content)
const ofType = (content, wanted) => blocksOf(content).filter(({ type }) => type === wanted)

function asChat({ role, content }) {
  if (role === "assistant") return [{ role, content: ofType(content, "text") }]
  const results = ofType(content, "tool_result").map((result) => ({ role: "tool", content: result.content }))
  const texts = ofType(content, "text")
  return texts.length > 0 ? [...results, { role, content: texts }] : results
}

function* faultsOf({ max_tokens, system, messages, tools = [] }) {
  if (!(max_tokens > 0)) yield "max_tokens is required"
  if (messages[0]?.role !== "user" || messages.at(-1).role !== "user") yield "the user must speak first and last"
  const blocks = [...blocksOf(system), ...messages.flatMap(({ content }) => blocksOf(content))]
  if (ofType(blocks, "text").some(({ text }) => !text.trim())) yield "a text block is blank"
  if ([...blocks, ...tools].filter((block) => block.cache_control).length > 4) yield "over 4 blocks have cache_control"
  for (const [index, { content }] of messages.entries()) {
    if (blocksOf(content).length === 0) yield `message ${index} is empty`
    const asked = ofType(content, "tool_use").map(({ id }) => id)
    const answered = blocksOf(messages[index + 1]?.content).slice(0, asked.length)
    for (const id of asked)
      if (!answered.some(({ tool_use_id }) => tool_use_id === id)) yield `${id} has no tool_result right after it`
  }
  for (const { name, input_schema: schema } of tools) {
    if (!/^[\w-]{1,64}$/.test(name)) yield `${name} is no name for a tool`
    if (schema.type !== "object" || schema.oneOf || schema.anyOf || schema.allOf) yield `${name} must take one object`
  }
}

export const anthropic = {
  serves: (url) => /\/messages(\?|$)/.test(url),
  faultsOf,
  read: ({ model, system, messages, tools = [] }) => ({
    model,
    messages: [{ role: "system", content: blocksOf(system) }, ...messages.flatMap(asChat)],
    tools: tools.map(({ name }) => name),
  }),

  async *reply({ text, rest, toolCalls, usage, finish }, model) {
    const event = (type, fields = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`
    // Here the input does not include what was read from the cache.
    const cached = usage.prompt_tokens_details?.cached_tokens ?? 0
    const input = { input_tokens: usage.prompt_tokens - cached, cache_read_input_tokens: cached }
    const message = { id: "msg", type: "message", role: "assistant", model, content: [] }
    yield event("message_start", { message: { ...message, usage: { ...input, output_tokens: 1 } } })

    const blocks = toolCalls.map(({ id, name, args }) => [
      { type: "tool_use", id, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(args) },
    ])
    if (text)
      blocks.unshift([
        { type: "text", text: "" },
        { type: "text_delta", text: text + ((await rest) ?? "") },
      ])
    for (const [index, [content_block, delta]] of blocks.entries()) {
      yield event("content_block_start", { index, content_block })
      yield event("content_block_delta", { index, delta })
      yield event("content_block_stop", { index })
    }
    const stop_reason = { stop: "end_turn", tool_calls: "tool_use", length: "max_tokens" }[finish]
    yield event("message_delta", { delta: { stop_reason }, usage: { output_tokens: usage.completion_tokens } })
    yield event("message_stop")
  },
}
