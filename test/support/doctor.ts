import { chmodSync } from "node:fs"
import { makeProject } from "./project"

const IS_WINDOWS = process.platform === "win32"

/** A program that gives `version` as its own, and for any other use runs `otherwise`, a Node script that has `args`. */
export function standIn(version, otherwise, where = makeProject({}, { git: false })) {
  const name = IS_WINDOWS ? "opencode.cmd" : "opencode"
  const node = `"${process.execPath}" "${where.path("program.cjs")}"`
  where.write({
    "program.cjs": `const args = process.argv.slice(2)\nif (args[0] === "--version") console.log("${version}")\nelse { ${otherwise} }`,
    [name]: IS_WINDOWS ? `@${node} %*` : `#!/bin/sh\nexec ${node} "$@"\n`,
  })
  chmodSync(where.path(name), 0o755)
  return { where, path: where.path(name) }
}

/** A script for `standIn` that hands over to a real OpenCode, with `env` added. */
export const handOver = (binary, env = {}) =>
  `process.exit(require("child_process").spawnSync(${JSON.stringify(binary)}, args, { stdio: "inherit", env: { ...process.env, ...${JSON.stringify(env)} } }).status)`

export const byCheck = (rows) => Object.fromEntries(rows.map((row) => [row.check, row]))
