import { spawn } from "node:child_process"
import { hasCode, ParallaxError } from "./errors"

export interface GitOptions {
  input?: string | Buffer
  env?: Record<string, string>
  okCodes?: number[]
  /** Takes the output in pieces, in place of the result. It returns true when it needs no more. */
  onOutput?: (piece: Buffer) => boolean
}
export type Git = (args: string[], options?: GitOptions) => Promise<Buffer>

/** Keeps git from starting other programs, reaching the network or refreshing an index. */
const INERT_ARGS = ["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]
const INERT_ENV = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_NO_REPLACE_OBJECTS: "1", GIT_FLUSH: "0" }

export const NO_USER_CONFIG = { GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null", GIT_ATTR_NOSYSTEM: "1" }

export const notFetched = (what: string) =>
  new ParallaxError(
    `This partial clone lacks ${what}, and Parallax downloads nothing. Run \`git fetch --refetch --no-filter\`, or clone without a filter.`,
    "UNAVAILABLE",
  )

/** Runs git in `cwd` with `baseEnv` in place of every inherited GIT_* variable. */
export function gitIn(cwd: string, baseEnv: Record<string, string>): Git {
  return (args, { input, env, okCodes = [0], onOutput } = {}) =>
    new Promise((resolve, reject) => {
      const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_/i.test(name))
      const child = spawn("git", ["-C", cwd, ...INERT_ARGS, ...args], {
        env: { ...Object.fromEntries(inherited), ...INERT_ENV, ...baseEnv, ...env },
        windowsHide: true,
      })
      const stdout: Buffer[] = []
      const stderr: Buffer[] = []
      child.on("error", (error) => {
        const isMissing = hasCode(error, "ENOENT")
        reject(
          isMissing
            ? new ParallaxError("Parallax needs git. Install it and put it on the PATH.", "UNAVAILABLE")
            : error,
        )
      })
      child.on("close", (code, signal) => {
        if (child.killed || (code !== null && okCodes.includes(code))) return resolve(Buffer.concat(stdout))
        const cause = Buffer.concat(stderr).toString().trim() || `it ended with ${signal ?? code}`
        const unfetched = /could not fetch (\w+) from promisor remote/.exec(cause)?.[1]
        if (unfetched) return reject(notFetched(`the object ${unfetched}`))
        reject(
          new ParallaxError(
            `git ${args.find((arg) => /^[a-z-]{3,}$/.test(arg))} failed in ${cwd}: ${cause}`,
            "UNAVAILABLE",
          ),
        )
      })
      child.stdout.on("data", (piece: Buffer) => {
        if (!onOutput) stdout.push(piece)
        else if (!child.killed && onOutput(piece)) child.kill()
      })
      child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk))
      // A git that stops reading has failed, and its exit code says why.
      child.stdin.on("error", () => {}).end(input)
    })
}

export const splitNul = (output: Buffer) => output.toString().split("\0").slice(0, -1)
export const splitLines = (output: Buffer) => output.toString().split("\n").slice(0, -1)
export const joinNul = (items: string[]) => items.map((item) => `${item}\0`).join("")
export const joinLines = (items: string[]) => items.map((item) => `${item}\n`).join("")

/** The bytes of those objects that the repository has. */
export async function catObjects(git: Git, ids: string[], env?: GitOptions["env"]) {
  const found = new Map<string, Buffer>()
  if (ids.length === 0) return found
  const output = await git(["cat-file", "--batch", "--buffer"], { input: joinLines(ids), env })
  let offset = 0
  for (const id of ids) {
    const start = output.indexOf("\n", offset) + 1
    const size = output.toString("latin1", offset, start - 1).split(" ")[2]
    offset = size === undefined ? start : start + Number(size) + 1
    if (size !== undefined) found.set(id, output.subarray(start, offset - 1))
  }
  return found
}
