// An OpenCode plugin that loads another, and logs how long that takes and how long OpenCode waits for its hooks.
import { appendFileSync } from "node:fs"

export default {
  id: "stopwatch",
  async server(input, { plugin, log }) {
    async function clocked(what, work) {
      const start = performance.now()
      try {
        return await work()
      } finally {
        appendFileSync(log, `${JSON.stringify({ what, at: Date.now(), ms: performance.now() - start })}\n`)
      }
    }
    const hooks = await clocked("load", async () => {
      const { default: exported } = await import(plugin)
      return (exported.server ?? exported)(input, {})
    })
    // OpenCode does not wait for `event`.
    const isAwaited = (name) => name !== "event" && name !== "tool"
    // The plugin's own object, so that `tool` is read only when OpenCode reads it.
    const get = (_, name) =>
      isAwaited(name) && typeof hooks[name] === "function"
        ? (...args) => clocked(name, () => hooks[name](...args))
        : hooks[name]
    return new Proxy(hooks, { get })
  },
}
