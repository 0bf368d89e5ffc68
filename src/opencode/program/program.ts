import { homedir } from "node:os"
import { delimiter, isAbsolute, join, resolve } from "node:path"
import { execa } from "execa"
import semver from "semver"
import which from "which"
import { ParallaxError } from "../../base/errors"
import { oneLine } from "../../base/words"
import type { Environment } from "../../protocol/checks"

const MIN_VERSION = "1.18.33"
const PROBE_TIMEOUT_MS = 30_000

/** What `--opencode-version` takes. */
export const GENERATION_CHOICES = ["v1", "v2", "auto"] as const
export type GenerationChoice = (typeof GENERATION_CHOICES)[number]
export type Generation = Exclude<GenerationChoice, "auto">

export type Opencode = { fault: null; path: string; version: string; generation: Generation }
export type Program =
  | Opencode
  | { fault: "missing"; message: string }
  | { fault: "too-old" | "unsupported" | "broken"; path: string; message: string }

interface Search {
  /** The name or path that the user gave. */
  program?: string
  /** The setting or flag that `program` came from, for messages. */
  givenBy?: string
  /** What a relative path starts from. Without it, a relative path is refused. */
  cwd?: string
  /** Other than `auto`, only an OpenCode of this generation will do. */
  generation?: GenerationChoice
  /** The setting or flag that `generation` came from, for messages. */
  generationBy?: string
  env?: Environment
  home?: string
}

/** Finds OpenCode, and makes sure that it is one that loads our plugin. */
export async function findOpencode(search: Search = {}): Promise<Program> {
  const { env = process.env, home = homedir(), generation = "auto" } = search
  const paths = await locate(search, env, home)
  if ("fault" in paths) return paths

  const first = await probe(paths[0], env, home)
  if (generation === "auto" || (!first.fault && first.generation === generation)) return first
  for (const path of paths.slice(1)) {
    const other = await probe(path, env, home)
    if (!other.fault && other.generation === generation) return other
  }
  if (first.fault) return first
  const message = `${search.generationBy ?? "--opencode-version"} is ${generation}, but ${first.path} is OpenCode ${first.version}. Choose auto, or name another program.`
  return { fault: "unsupported", path: first.path, message }
}

/** As `findOpencode`, for a command that cannot go on without it. */
export async function requireOpencode(search: Search = {}): Promise<Opencode> {
  const program = await findOpencode(search)
  if (!program.fault) return program
  if (program.fault === "missing")
    throw new ParallaxError(`${program.message} Name it with --opencode <path>.`, "UNAVAILABLE")
  throw new ParallaxError(program.message, program.fault === "broken" ? "UNAVAILABLE" : "UNSUPPORTED")
}

/** The generation to write config for. OpenCode need not be installed yet: then v1 is `assumed`, and `note` says so. */
export async function chooseGeneration(
  search: Search = {},
): Promise<{ generation: Generation; note: string | null; assumed?: true }> {
  if (search.generation && search.generation !== "auto") return { generation: search.generation, note: null }
  const program = await findOpencode(search)
  if (!program.fault) return { generation: program.generation, note: null }
  if (program.fault === "too-old") return { generation: "v1", note: program.message }
  if (program.fault === "unsupported") throw new ParallaxError(program.message, "UNSUPPORTED")
  const note = `${program.message} Taking v1; for OpenCode 2, pass --opencode-version v2.`
  return { generation: "v1", note, assumed: true }
}

async function locate(search: Search, env: Environment, home: string): Promise<[string, ...string[]] | Program> {
  const { program = "", givenBy = "--opencode", cwd } = search
  const given = program.trim().replace(/^~(?=[\\/])/, () => home) || "opencode"
  const isPath = /[\\/]/.test(given)
  const name = isPath && cwd ? resolve(cwd, given) : given
  if (isPath && !isAbsolute(name))
    return { fault: "missing", message: `${givenBy} must be an absolute path, and "${name}" is not.` }

  // OpenCode's own installer puts it here, and only adds that to the PATH of new shells.
  const installed = join(home, ".opencode", "bin")
  const folders = [...(env.PATH ?? "").split(delimiter).filter(isAbsolute), installed]
  const options = { path: folders.join(delimiter), pathExt: env.PATHEXT, nothrow: true, all: true } as const
  // OpenCode 2 has a second name, which stays its own when OpenCode 1 holds the first.
  const names = name === "opencode" ? [name, "opencode2"] : [name]
  const [first, ...others] = (await Promise.all(names.map((each) => which(each, options)))).flatMap((all) => all ?? [])
  if (first) return [first, ...others]
  const message = isPath
    ? `OpenCode was not found: ${givenBy} names ${name}, which is not a program.`
    : `OpenCode was not found. Parallax looked for "${name}" on PATH and in ${installed}.`
  return { fault: "missing", message }
}

async function probe(path: string, env: Environment, home: string): Promise<Program> {
  const { failed, stdout, stderr, shortMessage } = await askOpencode(path, ["--version"], env, home)
  if (!failed) return judgeVersion(path, stdout)
  return { fault: "broken", path, message: `${path} does not run: ${oneLine(stderr || shortMessage || "")}` }
}

export function judgeVersion(path: string, output: string): Program {
  const version = /^(?:opencode2?\s+)?v?(\d+\.\d+\.\d+)\S*\s*$/im.exec(output)?.[1]
  if (!version || !semver.valid(version)) {
    const message = `${path} does not look like OpenCode: --version gave "${oneLine(output, 80)}".`
    return { fault: "broken", path, message }
  }
  if (semver.lt(version, MIN_VERSION)) {
    const message = `OpenCode ${version} is too old. Parallax needs ${MIN_VERSION} or later.`
    return { fault: "too-old", path, message }
  }
  const major = semver.major(version)
  if (major <= 2) return { fault: null, path, version, generation: major === 1 ? "v1" : "v2" }
  const message = `Parallax does not support OpenCode ${version} yet, and could not gate its edits. Install OpenCode 1 (the npm package opencode-ai) or 2 (@opencode/cli).`
  return { fault: "unsupported", path, message }
}

/** Runs a short command of OpenCode's to its end. It never throws. */
export const askOpencode = (path: string, args: string[], env: Environment, cwd: string, timeout = PROBE_TIMEOUT_MS) =>
  execa(path, args, { env, extendEnv: false, cwd, timeout, stdin: "ignore", reject: false })
