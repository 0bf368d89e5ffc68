import { fileURLToPath } from "node:url"
import { execa } from "execa"

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url))

/** Runs the built CLI. `json` is set when it was asked for. */
export async function parallax(cwd, args, env = {}) {
  const { exitCode, stdout, stderr } = await execa(process.execPath, [CLI, ...args], { cwd, env, reject: false })
  return { code: exitCode, stdout, stderr, json: args.includes("--json") ? JSON.parse(stdout) : undefined }
}

/** Runs the command on a terminal, and types `reply` at each of its questions. */
export async function parallaxOnTerminal(cwd, command, reply, env = {}) {
  const line = `'${process.execPath}' '${CLI}' ${command}`
  const child = execa("script", ["-qec", line, "/dev/null"], { cwd, env, reject: false })
  child.stdout.on("data", (text) => /\[y\/n/i.test(text) && child.stdin.write(`${reply}\n`))
  return (await child).stdout
}
