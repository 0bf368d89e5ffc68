// OpenCode skips a plugin that throws while it loads, and edits ungated. So this file holds no library, and can still
// refuse edits when the rest, which is bundled apart as main.cjs, is missing or broken.
import { createRequire } from "node:module"
import { fileURLToPath } from "node:url"
import { compile } from "../base/code-cache"
import type * as main from "./main"
import { asOnlyEngine } from "./plugin/one-engine"
import type { PluginInput } from "./plugin/opencode"
import { refusing } from "./plugin/refusing"
import type { Host } from "./v2/api"
import { pluginId } from "./v2/id"

let loaded: typeof main | undefined

/** Bun's own `require` would first transpile the bundle, which nearly doubles the first start of each build. */
function loadMain() {
  const bundle = fileURLToPath(new URL("main.cjs", import.meta.url))
  loaded ??= compile(bundle).run(createRequire(bundle)) as typeof main
  return loaded
}

async function server(input: PluginInput, options: unknown) {
  try {
    return await loadMain().start(input, options)
  } catch (error) {
    return refusing(input, error)
  }
}

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default {
  id: pluginId(),
  server: asOnlyEngine(server),
  setup: (host: Host) => loadMain().setup(host, server),
}
