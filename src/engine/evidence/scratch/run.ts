import { mkdir } from "node:fs/promises"
import { isAbsolute, join, relative, resolve, sep } from "node:path"
import { type Check, type CheckRun, commandLine } from "../../../protocol/checks"
import { SYMLINK } from "../../../protocol/content"
import { runCheck } from "../../checks/run"
import { messageOf } from "../../errors"
import type { EvidenceContext } from "../types"
import { scratchEnvironment } from "./environment"
import { claimCargoTarget, makeScratchFolder, removeFolder } from "./folders"
import { writeHistory } from "./history"
import type { Installed } from "./installed"
import { inCopy, linkInstalled, repointLink, type Twin } from "./links"

const SCRATCH_NOTE = "# A comparison in a scratch copy, on other versions of the files. It may be meant to fail.\n"

/** A copy has no build output, so these compile from nothing. */
const COMPILED = new Set(["cargo", "go", "maven", "gradle", "dotnet"])

/** The copy keeps the root's name, and as many of its parents as hold a `node_modules` or lie in its repository. */
function copyPath(holder: string, root: string, installed: Installed) {
  const levels = installed.modules.map((path) => path.split(sep).filter((part) => part === "..").length)
  return join(
    holder,
    "tree",
    relative(resolve(root, "../".repeat(Math.max(1, installed.history?.depth ?? 0, ...levels))), root),
  )
}

/** Names and messages must compare with those of a run in the user's tree. */
function asSeenFromRoot(run: CheckRun, check: Check, { root, copy }: Twin): CheckRun {
  const restore = (text: string) => text.replaceAll(copy, root)
  return {
    ...run,
    check,
    output: restore(run.output),
    failures: run.failures.map((failure) => ({ ...failure, message: restore(failure.message) })),
  }
}

function notRun(check: Check, reason: string): CheckRun {
  const nothing = { exitCode: null, durationMs: 0, timedOut: false, output: "", truncated: false, report: null }
  return { check, verdict: "unknown", reason, failures: [], ...nothing }
}

/** Runs `builds` and then a check on `tree`, in a copy outside the workspace that it removes. Throws when cancelled. */
export async function runInCopy(
  context: EvidenceContext,
  tree: string,
  check: Check,
  installed: Installed,
  builds: Check[] = [],
) {
  const { root, store, signal, logFile, onOutput } = context
  signal?.throwIfAborted()
  context.onScratchRun?.()
  const entries = await store.list(tree)
  const has = (pattern: RegExp) => [...entries.keys()].some((path) => pattern.test(path))
  const holder = await makeScratchFolder()
  const twin = { root, copy: copyPath(holder, root, installed) }
  let target: Awaited<ReturnType<typeof claimCargoTarget>> = null
  try {
    if (check.ecosystem === "cargo") target = await claimCargoTarget(context.cacheDir)
    await mkdir(twin.copy, { recursive: true })
    await store.checkout(tree, twin.copy)
    for (const [path, entry] of entries) if (entry.mode === SYMLINK) await repointLink(twin, path)
    await linkInstalled(twin, installed)
    if (installed.history) await writeHistory(twin.copy, installed.history)

    const mayImportProject =
      has(/(^|\/)(pyproject\.toml|setup\.(py|cfg))$/) || (check.ecosystem === "python" && has(/^src\//))
    const python = mayImportProject ? { spare: join(holder, "python") } : null
    const env = await scratchEnvironment(twin, installed, check, context.env, python)
    if (has(/(^|\/)Cargo\.toml$/)) {
      env.CARGO_TARGET_DIR = target?.dir ?? join(twin.copy, check.dir, "target")
      env.CARGO_BUILD_BUILD_DIR = env.CARGO_TARGET_DIR
      env.CARGO_INCREMENTAL = "0"
    }
    const moved = (word: string) => {
      const path = isAbsolute(word) ? relative(root, word).replaceAll(sep, "/") : null
      return (path && entries.has(path) && inCopy(twin, word)) || word
    }

    const timeoutMs = context.config.timeoutMs * (COMPILED.has(check.ecosystem) ? 3 : 1)
    const options = { root: twin.copy, dependenciesRoot: root, env, timeoutMs, logFile, signal, note: SCRATCH_NOTE }
    onOutput?.(`\nIn a scratch copy: ${[...builds, check].map(commandLine).join(", then ")}. The log has its output.\n`)
    // A compiler may complain and still write its output, so only the check decides.
    for (const build of builds) {
      const { timedOut, reason } = await runCheck(build, options)
      if (timedOut) return notRun(check, `\`${commandLine(build)}\` did not finish. ${reason}`)
    }
    const run = await runCheck({ ...check, command: moved(check.command), args: check.args.map(moved) }, options)
    signal?.throwIfAborted()
    if (target?.isLost()) return notRun(check, "Another process took over the build folder. Verify again.")
    return asSeenFromRoot(run, check, twin)
  } catch (error) {
    signal?.throwIfAborted()
    return notRun(check, `The scratch copy could not be made: ${messageOf(error)}`)
  } finally {
    await target?.release()
    await removeFolder(holder)
  }
}
