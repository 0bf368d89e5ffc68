// The real OpenCode, in an isolated home, against a model from ./model.
//
//   const run = await runOpencode({ cwd, model, agent: "parallax", prompt: "go", plugins: [PLUGIN_DIR] })
//
//   const server = await serveOpencode({ cwd, model, plugins: [PLUGIN_DIR] })
//   const { id } = await server.api("POST", "/session", {})
//   await server.api("POST", `/session/${id}/message`, { parts: [{ type: "text", text: "go" }] })
//   await server.stop()
//
// A run takes about five seconds and a further prompt to a server well under one, so share a server between tests.
import { statSync } from "node:fs"
import { isAbsolute, join } from "node:path"
import { createInterface } from "node:readline"
import { fileURLToPath, pathToFileURL } from "node:url"
import { homeEnv, makeHome } from "./home"
import { freePort, startProcess } from "./process"

export { makeHome } from "./home"
export { freePort } from "./process"

const ROOT = fileURLToPath(new URL("../..", import.meta.url))
export const PLUGIN_DIR = join(ROOT, "dist", "plugin")

/** The binary that OPENCODE_BIN names, or else the one of the `opencode-ai` dev dependency. */
export function opencodeBinary() {
  if (process.env.OPENCODE_BIN) return process.env.OPENCODE_BIN
  const isWindows = process.platform === "win32"
  const base = `opencode-${isWindows ? "windows" : process.platform}-${process.arch}`
  const isMusl = process.platform === "linux" && !process.report.getReport().header.glibcVersionRuntime
  // With install scripts off, opencode-ai holds a small placeholder and the binary stays in a platform package.
  const binary = [
    "opencode-ai/bin/opencode.exe",
    ...[`${base}-baseline`, base].map(
      (name) => `${name}${isMusl ? "-musl" : ""}/bin/opencode${isWindows ? ".exe" : ""}`,
    ),
  ]
    .map((path) => join(ROOT, "node_modules", path))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.size > 1_000_000)
  if (!binary) throw new Error("OpenCode is not installed. Run `npm install --include=optional`, or set OPENCODE_BIN.")
  return binary
}

const isObject = (value) => value?.constructor === Object
function merge(base, extra) {
  const merged = { ...base }
  for (const [key, value] of Object.entries(extra))
    merged[key] = isObject(value) && isObject(base[key]) ? merge(base[key], value) : value
  return merged
}

function pluginSpec(plugin) {
  if (Array.isArray(plugin)) return [pluginSpec(plugin[0]), plugin[1]]
  return isAbsolute(plugin) ? pathToFileURL(plugin).href : plugin
}

/**
 * The whole environment for one OpenCode process. `plugins` holds absolute paths or [path, options];
 * `config`, or what it gives for the model's URL, is deep-merged over a config whose only model is `mock/m`.
 */
export function makeEnv({ home, model, plugins = [], config = {}, env = {} }) {
  const mock = { npm: "@ai-sdk/openai-compatible", options: { baseURL: model.url, apiKey: "x" }, models: { m: {} } }
  const merged = merge(
    { share: "disabled", autoupdate: false, model: "mock/m", provider: { mock }, plugin: plugins.map(pluginSpec) },
    typeof config === "function" ? config(model.url) : config,
  )
  merged.enabled_providers ??= Object.keys(merged.provider)
  return {
    ...homeEnv(home),
    npm_config_offline: "true", // an install that skipInstall missed fails at once instead of going online
    npm_config_update_notifier: "false",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify(merged),
    ...env,
  }
}

/** Without a `model`, `env` is the whole environment. */
function launch(args, { bin = opencodeBinary(), cwd, ...options }) {
  const ownHome = options.model && !options.home ? makeHome() : undefined
  const env = { ...(options.model ? makeEnv({ ...options, home: options.home ?? ownHome }) : options.env), PWD: cwd }
  if (!env.PARALLAX_HOME) throw new Error("Pass `model`, or a whole `env` with its own PARALLAX_HOME")
  const started = startProcess(bin, args, { cwd, env })
  const closed = started.closed.finally(() => ownHome?.remove())
  return { ...started, env, closed, stop: () => started.stop().then(() => closed) }
}

/**
 * Runs `opencode run --format json` to its end, and hands each event to `onEvent` as it comes. Also takes `bin`, `home`
 * and the options of makeEnv. OpenCode wraps a prompt that has spaces in double quotes, so match it with includes().
 */
export async function runOpencode({ prompt, agent, args = [], timeoutMs = 90_000, onEvent, ...options }) {
  const startedAt = Date.now()
  const argv = ["run", "--format", "json", ...(agent ? ["--agent", agent] : []), ...args, ...(prompt ? [prompt] : [])]
  const { child, output, closed, stop } = launch(argv, options)
  const events = []
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (!line.startsWith('{"type"') || !line.endsWith("}")) return
    events.push(JSON.parse(line))
    onEvent?.(events.at(-1))
  })
  let timedOut = false
  const timer = setTimeout(() => ((timedOut = true), stop()), timeoutMs)
  const code = await closed.finally(() => clearTimeout(timer))
  const parts = (type) => events.filter((event) => event.type === type).map((event) => event.part)
  const texts = parts("text").map((part) => part.text)
  return {
    code,
    timedOut,
    ms: Date.now() - startedAt,
    ...output,
    events,
    sessionID: events[0]?.sessionID,
    tools: parts("tool_use"),
    text: texts.join("\n"),
  }
}

/** Starts `opencode serve` on a free loopback port. Plugins load on the first request for a directory. */
export async function serveOpencode({ args = [], timeoutMs = 60_000, ...options }) {
  const argv = ["serve", "--hostname", "127.0.0.1", "--port", String(await freePort()), ...args]
  const { child, env, output, closed, stop, waitForOutput } = launch(argv, options)
  closed.catch(() => {}) // waitForOutput reports the same failure
  const [, url] = await waitForOutput(/listening on (http:\S+)\s/, timeoutMs)

  const headers = { "content-type": "application/json" }
  const { OPENCODE_SERVER_USERNAME: user = "opencode", OPENCODE_SERVER_PASSWORD: password } = env
  if (password) headers.authorization = `Basic ${btoa(`${user}:${password}`)}`

  /** Returns the parsed reply; throws on a status other than 2xx. Add `?directory=` to address another folder. */
  async function api(method, path, body) {
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) })
    const { ok, status } = response
    const text = await response.text()
    if (!ok) throw Object.assign(new Error(`${method} ${path}: ${status} ${text}`), { status })
    return text ? JSON.parse(text) : undefined
  }
  return { url, pid: child.pid, env, output, api, stop }
}
