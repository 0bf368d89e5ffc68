// OpenCode waits for this file at every start, so it imports no library. The rest is bundled apart, as main.cjs.
import { createRequire } from "node:module"
import { deferring, type Main } from "./deferred"
import { asOnlyEngine } from "./plugin/one-engine"
import type { Host } from "./v2/api"
import { pluginId } from "./v2/id"

const loadMain = () => createRequire(import.meta.url)("./main.cjs") as Main

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default {
  id: pluginId(),
  server: asOnlyEngine(deferring(loadMain)),
  setup: (host: Host) => loadMain().setUp(host),
}
