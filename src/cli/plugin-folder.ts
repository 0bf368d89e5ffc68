import { realpath } from "node:fs/promises"
import { dirname, join } from "node:path"
import { ParallaxError } from "../base/errors"
import { exists } from "../base/files/files"

/** The plugin that was built with this command. npm starts the command through a link. */
export async function pluginFolder() {
  const folder = join(dirname(await realpath(process.argv[1] ?? "")), "plugin")
  if (await exists(join(folder, "index.js"))) return folder
  throw new ParallaxError(`The plugin is missing from ${folder}. Install the Parallax package again.`, "UNAVAILABLE")
}
