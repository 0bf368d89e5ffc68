import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"

/** Keeps file dialogs in the page, and turns off built-in extensions that take seconds to start on a small machine. */
export const LEAN = {
  "files.associations": { "*.js": "plaintext" },
  "files.simpleDialog.enable": true,
  "git.enabled": false,
  "npm.autoDetect": "off",
  "remote.autoForwardPorts": false,
  "editor.minimap.enabled": false,
}

/** OpenCode's spinner redraws so often that, with no GPU, the terminal falls behind. */
export function calmOpencode(env) {
  const dir = join(env.XDG_STATE_HOME, "opencode")
  mkdirSync(dir, { recursive: true })
  writeFileSync(join(dir, "kv.json"), JSON.stringify({ animations_enabled: false }))
}
