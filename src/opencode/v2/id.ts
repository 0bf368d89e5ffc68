import { dirname } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { WITHOUT_INSTALLED } from "../../protocol/opencode-2"

/**
 * Of two plugins with one id, OpenCode 2 loads the first, which is the installed one. The copy that a launcher adds
 * matches its editor and has its options, so the launcher turns the usual id off and that copy takes another.
 */
export function pluginId() {
  const config = process.env.OPENCODE_CONFIG_CONTENT ?? ""
  const url = pathToFileURL(dirname(fileURLToPath(import.meta.url))).href
  const isInjected = [WITHOUT_INSTALLED, url].every((entry) => config.includes(JSON.stringify(entry)))
  return isInjected ? "parallax-injected" : "parallax"
}
