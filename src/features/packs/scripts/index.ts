import * as z from "zod"
import { optional } from "../../../protocol/tools"
import { type Pack, packTool } from "../pack"
import { validateScripts } from "./approval"
import { runScript } from "./run"

const script = packTool({
  description: "Run a project script that the user approved. Without a name, list them.",
  args: z.object({ name: optional(z.string()), args: optional(z.array(z.string().max(10_000)).max(100)) }),
  async run({ name, args = [] }, { workspace, session, env, signal }) {
    if (name) {
      const asAgent = { ...env, PARALLAX_SESSION_ID: session }
      return `${name} exited with 0.\n${await runScript(workspace, { name, args, env: asAgent, signal })}`
    }
    const { scripts } = await validateScripts(workspace)
    return scripts.map(({ name, message }) => `${name}: ${message}`).join("\n") || "There are no scripts."
  },
})

export default { tools: { parallax_script: script } } satisfies Pack
