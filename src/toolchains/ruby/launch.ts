import { readFile, writeFile } from "node:fs/promises"
import { delimiter, join, resolve } from "node:path"
import * as z from "zod"
import { type Check, TestCase } from "../../protocol/checks"
import { JSON_FORMAT, readTable } from "../shared/manifests"
import { upFrom } from "../shared/packages"
import type { Place } from "../shared/place"
import { Run, type Tally } from "../shared/tally"
import { brief } from "../shared/text"
import type { Launch, LaunchPlace } from "../running"
import { framesIn } from "./output"
import { RECORDER } from "./recorder"

const Entry = z.discriminatedUnion("event", [
  z.object({ event: z.literal("begin"), runner: z.string() }),
  z.object({ event: z.literal("end") }),
  z.object({
    event: z.literal("test"),
    path: z.array(z.string()),
    status: TestCase.shape.status,
    file: z.string().nullable(),
    message: z.string().nullish(),
    frames: z.array(z.string()).default([]),
  }),
])

/** Each report is one process's. */
function read(reports: string[], tally: Tally, place: Place) {
  for (const report of reports) {
    const entries = report.split("\n").flatMap((line) => Entry.safeParse(readTable(JSON_FORMAT, line)).data ?? [])
    const run = new Run(tally)
    const runners = entries.flatMap((entry) => (entry.event === "begin" ? entry.runner : []))
    for (const entry of entries.filter((one) => one.event === "test")) {
      const file = entry.file ? place.file(entry.file) : undefined
      run.test(entry.path, entry.status, file)
      if (entry.status !== "failed") continue
      // An unexpected error's message ends in its backtrace.
      const lines = (entry.message ?? "").split("\n").filter((line) => framesIn([line]).length === 0)
      tally.fail(entry.path, brief(lines), place.blame(framesIn(entry.frames), file))
    }
    const hasEnded = runners.length > 0 && entries.filter(({ event }) => event === "end").length === runners.length
    tally.add(runners[0] ?? "ruby", run, hasEnded)
  }
}

/** A scratch copy lacks Bundler's ignored settings, and the gems to which they lead. */
async function useInstalledGems({ dir }: Check, { dependenciesRoot, env, folder }: LaunchPlace) {
  for (const above of upFrom(dir)) {
    const home = resolve(dependenciesRoot, above)
    const config = await readFile(join(home, ".bundle", "config"), "utf8").catch(() => null)
    if (config === null) continue
    for (const [, name = "", value = ""] of config.matchAll(/^(BUNDLE_\w+): "?(.*?)"?\r?$/gm)) env[name] = value
    const path = env.BUNDLE_PATH ?? (env.BUNDLE_DEPLOYMENT === "true" ? "vendor/bundle" : undefined)
    if (path && !path.startsWith("~")) env.BUNDLE_PATH = resolve(home, path)
    env.BUNDLE_APP_CONFIG = folder
    return
  }
}

export async function plan(check: Check, place: LaunchPlace): Promise<Launch> {
  const { cwd, dependenciesRoot, env, folder, reports } = place
  if (cwd !== resolve(dependenciesRoot, check.dir)) await useInstalledGems(check, place)
  await writeFile(join(folder, "parallax_recorder.rb"), RECORDER)
  // RUBYOPT cannot hold a path with a space.
  env.RUBYLIB = [env.RUBYLIB, folder].filter(Boolean).join(delimiter)
  env.RUBYOPT = `${env.RUBYOPT ?? ""} -rparallax_recorder`.trim()
  env.PARALLAX_RUBY_REPORTS = reports
  // It says in a few words what `bundle exec` would bury in a backtrace.
  const steps = check.args[0] === "exec" ? [{ command: check.command, args: ["check", "--dry-run"] }] : []
  return { steps, read }
}
