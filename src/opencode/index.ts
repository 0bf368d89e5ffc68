// OpenCode skips a plugin that throws while it loads, and edits ungated. So this file holds no library, and can still
// refuse edits when the rest, which is bundled apart as main.cjs, is missing or broken.
import { createRequire } from "node:module"
import { fileURLToPath } from "node:url"
import { compile } from "../base/code-cache"
import type * as main from "./main"
import type { Place } from "./plugin/opencode"
import { refusing } from "./plugin/refusing"
import { serverFor } from "./v1"
import type { Api } from "./v2/api"
import { pluginId } from "./v2/id"

let loaded: typeof main | undefined

/** Bun's own `require` would first transpile the bundle, which nearly doubles the first start of each build. */
function loadMain() {
  const bundle = fileURLToPath(new URL("main.cjs", import.meta.url))
  loaded ??= compile(bundle).run(createRequire(bundle)) as typeof main
  return loaded
}

async function start(place: Place, options: unknown) {
  try {
    return await loadMain().start(place, options)
  } catch (error) {
    return refusing(place, error)
  }
}

// OpenCode 1 calls `server`, and OpenCode 2 calls `setup`.
export default {
  id: pluginId(),
  server: serverFor(start),
  setup: (api: Api) => loadMain().setup(api, start),
}
