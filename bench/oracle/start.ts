import { delimiter } from "node:path"
import { uniqBy } from "es-toolkit"
import { ParallaxError } from "../../src/base/errors"
import { openProject } from "./run"

/** npm lends this project's tools and settings to its scripts, and another project must not find them. */
function leaveNpm() {
  const folders = process.env.PATH.split(delimiter)
  process.env.PATH = folders.filter((folder) => !/(node_modules[\\/]\.bin|node-gyp-bin)$/.test(folder)).join(delimiter)
  for (const name of Object.keys(process.env))
    if (/^(npm_(package|lifecycle)_|npm_config_(local_prefix|loglevel)$|INIT_CWD$|GIT_)/.test(name))
      delete process.env[name]
}

/** Opens the clones, and readies this process to run their commands. */
export async function startOn(options) {
  const clones = await Promise.all(options.clones.map((path) => openProject(path, options)))
  if (uniqBy(clones, ({ name }) => name).length < clones.length)
    throw new ParallaxError("Results are kept by a clone's folder name, so each needs a name of its own.")

  leaveNpm()
  // The copies are removed on exit, which a signal would skip.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130))
  return clones
}
