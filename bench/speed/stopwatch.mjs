// An OpenCode plugin that loads another, and logs how long that takes and how long OpenCode waits for its hooks and tools.
import { appendFileSync } from "node:fs"

export default {
  id: "stopwatch",
  async server(input, { plugin, log }) {
    async function clocked(what, work) {
      const [start, used] = [performance.now(), process.threadCpuUsage()]
      try {
        return await work()
      } finally {
        const { user, system } = process.threadCpuUsage(used)
        const entry = { what, at: Date.now(), ms: performance.now() - start, cpuMs: (user + system) / 1000 }
        appendFileSync(log, `${JSON.stringify(entry)}\n`)
      }
    }
    const hooks = await clocked("load", async () => {
      const { default: exported } = await import(plugin)
      return (exported.server ?? exported)(input, {})
    })
    for (const [name, hook] of Object.entries(hooks)) {
      // OpenCode does not wait for `event`.
      if (name !== "event" && typeof hook === "function") hooks[name] = (...args) => clocked(name, () => hook(...args))
    }
    for (const [name, tool] of Object.entries(hooks.tool ?? {})) {
      const { execute } = tool
      tool.execute = (...args) => clocked(name, () => execute(...args))
    }
    return hooks
  },
}
