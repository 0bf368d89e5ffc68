import { basename } from "node:path"
import { uniq } from "es-toolkit"
import { count } from "../../base/words"
import type { Environment } from "../../protocol/checks"
import type { DriftReport } from "../../protocol/doctor"
import { VERSION } from "../../protocol/version"
import { TESTED_VERSIONS } from "../drift/records"
import { problemsOf } from "../install/problems"
import { isReadBy, type OurEntry, type Registrations } from "../install/registrations"
import type { Opencode, Program } from "../program/program"
import type { Handshake } from "./handshake"
import { broken, notApplicable, ok, stale, unknown, warn } from "./rows"

export function judgeProgram(program: Program) {
  if (!program.fault) return ok(`${program.version}, at ${program.path}`)
  if (program.fault === "too-old") return broken(program.message, "Run `opencode upgrade`.")
  return broken(
    program.message,
    "Install it with `npm install --global opencode-ai`, or name it with `--opencode` or the setting parallax.opencodePath.",
  )
}

/** Our entries that this OpenCode reads. */
export const entriesFor = (program: Program, { ours }: Registrations) =>
  ours.filter((entry) => program.fault !== null || isReadBy(program.generation, entry))

export function judgeRegistration(program: Program, found: Registrations, isEditor: boolean) {
  const entries = entriesFor(program, found)
  const generation = program.fault ? (found.ours[0]?.generation ?? "v1") : program.generation
  // Versions have a row of their own, and the editor's copy of the plugin loads where the installed one is off.
  const problems = problemsOf(found, generation, VERSION).filter(
    ({ code }) => code !== "out-of-step" && !(isEditor && code === "turned-off"),
  )
  const fix = problems.map(({ message }) => message).join(" ")
  if (problems.some(({ code }) => code !== "predecessor-files"))
    return broken(`${count(problems.length, "problem")} in OpenCode's config.`, fix)
  if (problems.length > 0) return warn("Files of parallax-opencode are left.", fix)
  if (entries.length > 0) return ok(`In ${uniq(entries.map(({ file }) => file)).join(", ")}`)
  const detail = "Parallax is in none of OpenCode's configs"
  if (isEditor) return notApplicable(`${detail}. The editor adds it at each start.`)
  return warn(`${detail}, so only an OpenCode that Parallax starts is gated.`, "Run `parallax install`.")
}

export function judgeHandshake(handshake: Handshake, env: Environment, isInjected: boolean) {
  switch (handshake.kind) {
    case "hello":
      return ok(
        `OpenCode loaded ${isInjected ? "the plugin that doctor handed it" : "the registered plugin"}, which answered.`,
      )
    case "silent":
      return broken(
        "OpenCode started without the plugin, so its edits are not gated.",
        /^(1|true)$/i.test(env.OPENCODE_PURE ?? "")
          ? "Unset OPENCODE_PURE, which turns all plugins off."
          : "Reinstall Parallax and run `parallax update`. `parallax doctor --drift` shows whether OpenCode is the cause.",
      )
    case "bad-config":
      return broken(
        `OpenCode refuses its config${handshake.file ? ` ${basename(handshake.file)}` : ""}.`,
        "Run `opencode debug config` to see why.",
      )
    case "no-answer":
      return unknown(`${handshake.reason} before the plugin could answer.`, "Run `opencode` to see why.")
  }
}

/** `running` are the plugins that are connected to the editor now. */
export function judgeVersions(entries: OurEntry[], handshake: Handshake | null, running: string[]) {
  const loaded = handshake?.kind === "hello" ? handshake.versions : []
  const behind = entries.filter(
    ({ version, state }) => state === "older" || (state === "present" && version !== VERSION),
  )
  const [otherLoaded, otherRunning] = [loaded, running].map((all) => all.find((version) => version !== VERSION))
  const differs = (what: string, fix: string) => stale(`This is Parallax ${VERSION}, but ${what}.`, fix)
  const update = "Bring the extension and the npm package to one version, then run `parallax update`."
  if (behind[0]) return differs(`${behind[0].file} registers ${behind[0].version ?? "another build"}`, update)
  if (otherLoaded) return differs(`OpenCode loads ${otherLoaded}`, update)
  if (otherRunning) return differs(`a running OpenCode has ${otherRunning}`, "Restart OpenCode.")
  if (loaded.length === 0) return unknown("No plugin gave its version.", "Mend the rows above first.")
  return ok(`${VERSION} here and in the plugin.`)
}

const DRIFT_FIX = {
  failed:
    `Update Parallax, or go back to a tested OpenCode (${TESTED_VERSIONS.join(", ")}). ` +
    "`/parallax-drift` in OpenCode looks for the cause, and `parallax doctor --drift` tests again.",
  unknown: "Mend the cause, and run `parallax doctor --drift`, which shows OpenCode's output.",
}

export function judgeDrift({ version }: Opencode, report: DriftReport | null) {
  if (report?.outcome === "clean") return ok(`${report.summary} Tested on ${report.at.slice(0, 10)}.`)
  if (report) return (report.outcome === "failed" ? broken : unknown)(report.summary, DRIFT_FIX[report.outcome])
  if (TESTED_VERSIONS.includes(version)) return ok(`This release was tested with OpenCode ${version}.`)
  return unknown(`The self-test has not run on OpenCode ${version}.`, "Run `parallax doctor --drift`.")
}
