// Gemini's generateContent API, for ./model. Its refusals are written from the public reference, not recorded from the service.

/** `parameters` is a small part of OpenAPI's schema, and any other key is refused. */
const SCHEMA_KEYS = new Set([
  ...["type", "format", "title", "description", "nullable", "enum", "items", "properties", "required", "anyOf"],
  ...["minItems", "maxItems", "minProperties", "maxProperties", "minLength", "maxLength", "minimum", "maximum"],
  ...["pattern", "example", "default", "propertyOrdering"],
])

const partsWith = (content, key) => (content?.parts ?? []).filter((part) => key in part)
const declarationsIn = (tools = []) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations)

function asChat(content) {
  const texts = partsWith(content, "text")
  if (content.role === "model") return [{ role: "assistant", content: texts }]
  const results = partsWith(content, "functionResponse").map(({ functionResponse: { response } }) => ({
    role: "tool",
    content: typeof response.content === "string" ? response.content : JSON.stringify(response),
  }))
  return texts.length > 0 ? [...results, { role: "user", content: texts }] : results
}

function* schemaFaults(schema, at) {
  const { type, properties = {}, required = [], items, anyOf = [] } = schema
  const is = (name) => String(type).toLowerCase() === name
  for (const key of Object.keys(schema)) if (!SCHEMA_KEYS.has(key)) yield `${at} has the unknown key ${key}`
  if (typeof type !== "string" && anyOf.length === 0) yield `${at} needs one type`
  if (is("object") && Object.keys(properties).length === 0) yield `${at} is an object with no properties`
  if (is("array") && !items) yield `${at} is an array with no items`
  if (schema.enum && !(is("string") && schema.enum.every((one) => one && typeof one === "string")))
    yield `${at} has an enum of other things than words`
  for (const name of required) if (!(name in properties)) yield `${at} requires ${name}, which it lacks`
  for (const [name, inner] of Object.entries({ ...properties, ...(items && { items }), ...anyOf }))
    yield* schemaFaults(inner, `${at}.${name}`)
}

function* faultsOf({ contents, systemInstruction, tools }) {
  if (contents[0]?.role !== "user" || contents.at(-1).role !== "user") yield "the user must speak first and last"
  if (partsWith(systemInstruction, "text").some(({ text }) => !text)) yield "the system instruction has an empty text"
  for (const [index, content] of contents.entries()) {
    if (content.parts.length === 0 || content.parts.some(({ text }) => text === "")) yield `content ${index} is empty`
    const calls = partsWith(content, "functionCall").length
    if (calls !== partsWith(contents[index + 1], "functionResponse").length)
      yield `content ${index} is not followed by one response for each of its calls`
    if (calls > 0 && contents[index - 1]?.role !== "user") yield `the calls of content ${index} follow no user's turn`
  }
  for (const { name, parameters } of declarationsIn(tools)) {
    if (!/^[a-z_][\w.:-]{0,63}$/i.test(name)) yield `${name} is no name for a function`
    if (parameters) yield* schemaFaults(parameters, name)
  }
}

export const gemini = {
  serves: (url) => url.includes(":streamGenerateContent"),
  faultsOf,
  read: ({ contents, systemInstruction, tools }, url) => ({
    model: /models\/([^:]+)/.exec(url)[1],
    messages: [{ role: "system", content: partsWith(systemInstruction, "text") }, ...contents.flatMap(asChat)],
    tools: declarationsIn(tools).map(({ name }) => name),
  }),

  async *reply({ text, rest, toolCalls, usage, finish }) {
    // A call has no id here, and a reply with calls ends as any other does.
    const parts = toolCalls.map(({ name, args }) => ({ functionCall: { name, args } }))
    if (text) parts.unshift({ text: text + ((await rest) ?? "") })
    const candidate = { content: { role: "model", parts }, finishReason: finish === "length" ? "MAX_TOKENS" : "STOP" }
    const thoughts = usage.completion_tokens_details?.reasoning_tokens ?? 0
    const usageMetadata = {
      promptTokenCount: usage.prompt_tokens,
      cachedContentTokenCount: usage.prompt_tokens_details?.cached_tokens ?? 0,
      candidatesTokenCount: usage.completion_tokens - thoughts,
      thoughtsTokenCount: thoughts,
      totalTokenCount: usage.prompt_tokens + usage.completion_tokens,
    }
    yield `data: ${JSON.stringify({ candidates: [candidate], usageMetadata })}`
  },
}
