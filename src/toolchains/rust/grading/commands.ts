/** Runs the check once through cargo, and after that only the test binaries that came to a line. */
import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { mkdir, readFile, writeFile } from "node:fs/promises"
import { dirname, join, posix } from "node:path"
import { memoize } from "es-toolkit"
import { groupBy } from "../../../base/lists"
import { type Check, commandLine } from "../../../protocol/checks"
import type { GradedCopy, SomeOptions, TestCommands } from "../../grading"
import { TOML_FORMAT } from "../../shared/manifests"
import { type Launch, readLaunch } from "./launches"
import { INHERITED_VARIABLE, runnerSource } from "./runner"

/** More names might not fit on a command line. */
const MOST_NAMED = 200
/** What one test puts there, another may rely on without coming to the line itself. */
const SHARED_STATE =
  /\bstatic\s+(mut|ref)\b|\bstatic\s+\w+\s*:[^=]*\b(Once|Lazy|Mutex|RwLock|Atomic)|#\[(cached|memoize|once)\b/
/** Options that choose no tests, and so can stand beside names. */
const PLAIN_OPTION = /^(--(no-?capture|show-output|test-threads(=\d+)?|(include-)?ignored|quiet)|-q|\d+)$/
const TEST_NAME = /^(?!main$)[\p{L}_][\p{L}\p{N}_:#]*$/u

export function partsOf(key: string) {
  const [launch = "", ...thread] = key.split(" ")
  return { launch, thread: thread.join(" ") }
}

export function nameOf(key: string) {
  const { thread } = partsOf(key)
  return TEST_NAME.test(thread)
    ? thread.replaceAll("::", " > ")
    : "a doctest, or a thread or program that a test starts"
}

/** Cargo adds to the lists of folders. */
export function prepare({ env }: GradedCopy) {
  const inherited = Object.keys(env).filter((name) => !/PATH$/i.test(name))
  return Promise.resolve({ [INHERITED_VARIABLE]: inherited.join("=") })
}

function usesCargo(check: Check, { files }: GradedCopy) {
  if (check.ecosystem === "cargo" || /\bcargo\b/.test(commandLine(check))) return true
  return (
    /^(make|just|(ba)?sh|\S+\.sh)( |$)/.test(commandLine(check)) &&
    files.paths.includes(posix.join(check.dir, "Cargo.toml"))
  )
}

/** The harness cannot stop at a failure, so the first few tests go ahead. No names stands for all of a binary. */
function batchesOf(threads: string[], { args, isDoctest }: Launch, { stopsEarly, withNeighbours }: SomeOptions) {
  if (withNeighbours || isDoctest || !args.every((arg) => PLAIN_OPTION.test(arg))) return [[]]
  const names = threads.filter((thread) => TEST_NAME.test(thread))
  const needsAll = names.length < threads.length || names.length > MOST_NAMED
  if (!stopsEarly) return [needsAll ? [] : names]
  const ahead = [names.slice(0, 1), names.slice(1, 5), needsAll ? [] : names.slice(5)]
  return [...ahead.filter((batch) => batch.length > 0), ...(needsAll ? [[]] : [])]
}

export async function commandsFor(check: Check, copy: GradedCopy): Promise<TestCommands | null> {
  if (!usesCargo(check, copy) || !(await copy.findProgram("rustc"))) return null
  const { harness, files } = copy
  const folder = join(harness.folder, "rust")
  const launches = join(folder, "launches")
  const source = join(folder, "runner.rs")
  const runner = join(folder, process.platform === "win32" ? "runner.exe" : "runner")
  await mkdir(launches, { recursive: true })
  await writeFile(source, runnerSource(harness, launches))

  const settings = files.paths.filter((path) => /(^|\/)\.cargo\/config(\.toml)?$/.test(path))
  for (const path of settings) if (/\brunner\b/.test(await readFile(join(copy.path, path), "utf8"))) return null
  // Cargo reads the settings of every folder above the copy, whichever script starts it.
  const above = join(dirname(harness.folder), ".cargo")
  await mkdir(above, { recursive: true })
  await writeFile(
    join(above, "config.toml"),
    TOML_FORMAT.stringify({ target: { "cfg(all())": { runner: [runner, "record"] } } }),
  )

  const own = (command: string, ...args: string[]): Check => ({
    ...check,
    command,
    args,
    shell: false,
    junit: undefined,
  })
  const launchOf = memoize((launch: string) => readLaunch(join(launches, launch), copy))
  const sources = await Promise.all(files.paths.filter((path) => path.endsWith(".rs")).map((path) => files.read(path)))
  const sharesState = sources.some((text) => SHARED_STATE.test(text ?? ""))

  return {
    // The project is built within `all`, so that what runs at build time is seen to run.
    builds: existsSync(runner)
      ? []
      : [{ ...own("rustc", "--edition=2018", "--cap-lints=allow", "-o", runner, source), runsTests: false }],
    all: check,
    // A script may start cargo more than once.
    compilesBetweenTests: check.command !== "cargo",
    async some(keys, { stopsEarly, withNeighbours }) {
      if (!keys) return null
      const lines: [ofBinaries: string[], ofDoctests: string[]] = [[], []]
      for (const [id, parts] of groupBy(keys.map(partsOf), ({ launch }) => launch)) {
        const launch = /^[\da-f]+$/.test(id) && (await launchOf(id))
        if (!launch) return null
        const threads = parts.map(({ thread }) => thread)
        for (const names of batchesOf(threads, launch, { stopsEarly, withNeighbours: withNeighbours && sharesState }))
          lines[launch.isDoctest ? 1 : 0].push([id, launch.title, ...names].join("\t"))
      }
      const steps = lines.flat().join("\n")
      const file = join(folder, `steps-${createHash("sha256").update(steps).digest("hex").slice(0, 16)}`)
      await writeFile(file, steps)
      return [own(runner, "replay", file)]
    },
  }
}
