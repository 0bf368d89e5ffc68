import { join } from "node:path"
import { execa } from "execa"
import { makeProject } from "../../test/support/project"

let installed

/** The plugin file of parallax-opencode 0.7.4, from npm, in a scratch folder. */
export function predecessor() {
  const { root } = makeProject({ "package.json": {} }, { git: false })
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund"]
  return (installed ??= execa("npm", ["install", ...flags, "parallax-opencode@0.7.4"], { cwd: root }).then(() =>
    join(root, "node_modules", "parallax-opencode", "dist", "plugin.js"),
  ))
}
