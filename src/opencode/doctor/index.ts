import { pathToFileURL } from "node:url"
import { upperFirst } from "es-toolkit"
import { messageOf } from "../../base/errors"
import { Engine } from "../../engine/engine"
import type { Workspace } from "../../engine/project"
import type { Environment } from "../../protocol/checks"
import type { DriftReport, Row } from "../../protocol/doctor"
import { OPENCODE_2_LIMITS } from "../../protocol/opencode-2"
import { testDrift, watchDrift } from "../drift/watch"
import { readRegistrations } from "../install/registrations"
import { inject } from "../program/launch"
import type { Opencode, Program } from "../program/program"
import { inScratch } from "../program/scratch"
import { lookAtConfinement } from "./confinement"
import { type Handshake, shakeHands } from "./handshake"
import { roundTrip } from "./live"
import { mirrorSetup } from "./mirror"
import { lookAtMembers, lookAtRoles, modelsInUse, NOT_OFFERED, type Providers, UNASKED } from "./models"
import { entriesFor, judgeDrift, judgeHandshake, judgeProgram, judgeRegistration, judgeVersions } from "./opencode"
import { lookAtChecks, lookAtConfig, lookAtGit } from "./project"
import { lookAtLedger, lookAtPlans, lookAtScripts, lookAtStore } from "./records"
import { notApplicable, row, unknown } from "./rows"

const NO_OPENCODE = unknown("There is no OpenCode to ask.", "Mend the first row.")
const PROBE_STATES = { true: "OK", false: "BROKEN", null: "UNKNOWN" } as const

export interface Visit {
  /** With its links resolved. */
  root: string
  program: Program
  /** The directory of the plugin that ships with the caller. */
  plugin: string
  /** What OpenCode would be started with. */
  env: Environment
  /** Given by an editor, which hands the plugin to OpenCode itself: the versions of the plugins connected to it. */
  connected?: string[]
  live?: boolean
  signal?: AbortSignal
  onStep?: (doing: string) => void
}

/** Doctor's table. Nothing of the user's is changed; a self-test that is due is run and recorded. */
export async function examine(visit: Visit): Promise<Row[]> {
  const { root, program, env, connected } = visit
  const { workspace } = await Engine.open(root)
  const opencode = program.fault ? null : program
  const registrations = await readRegistrations({ root, env }).catch((error: unknown) => ({
    ours: [],
    predecessor: { entries: [], files: [] },
    errors: [messageOf(error)],
  }))
  const entries = entriesFor(program, registrations)
  const isInjected = connected !== undefined || entries.length === 0

  visit.onStep?.("Starting OpenCode")
  const handshake = opencode && (await tryHandshake(visit, opencode, isInjected))
  const providers = handshake?.kind === "hello" && handshake.models ? { ...handshake, models: handshake.models } : null
  const rows = await Promise.all([
    row("OpenCode", () => judgeProgram(program)),
    row("Registration", () => judgeRegistration(program, registrations, connected !== undefined)),
    row("Plugin handshake", () => (handshake ? judgeHandshake(handshake, env, isInjected) : NO_OPENCODE)),
    row("Versions", () => judgeVersions(entries, handshake, connected ?? [])),
    row("Drift watch", async () =>
      opencode ? judgeDrift(opencode, await watchDrift({ ...visit, opencode })) : NO_OPENCODE,
    ),
    row("Git", () => lookAtGit(workspace)),
    row("Config", () => lookAtConfig(workspace)),
    row("Checks", () => lookAtChecks(workspace, env)),
    row("Confinement", () => lookAtConfinement(workspace, env)),
    row("Ledger", () => lookAtLedger(workspace)),
    row("Store size", () => lookAtStore(workspace)),
    row("Approved scripts", () => lookAtScripts(workspace)),
    row("Debate members", () => lookAtMembers(workspace, providers)),
    row("Roles' models", () => lookAtRoles(workspace, providers)),
    row("Paused plans", () => lookAtPlans(workspace)),
    ...(opencode?.generation === "v2" ? OPENCODE_2_LIMITS : []).map(({ name, instead }) =>
      row("Not on OpenCode 2", () => notApplicable(`${name}. ${instead}`)),
    ),
  ])
  if (!visit.live) return rows
  const asked = opencode && providers ? await askModels(visit, opencode, workspace, providers) : []
  return asked.length > 0 ? [...rows, ...asked] : [...rows, await row("Models", () => UNASKED)]
}

function tryHandshake(
  { root, env, plugin, signal }: Visit,
  opencode: Opencode,
  isInjected: boolean,
): Promise<Handshake> {
  return inScratch(async (scratch) => {
    const mirror = await mirrorSetup(opencode, root, env, scratch)
    const injection = { ...opencode, content: env.OPENCODE_CONFIG_CONTENT, url: pathToFileURL(plugin).href }
    if (isInjected) mirror.env.OPENCODE_CONFIG_CONTENT = inject(injection)
    return shakeHands(opencode, mirror, signal)
  }).catch((error: unknown) => ({ kind: "no-answer", reason: `Doctor failed (${messageOf(error)})` }))
}

async function askModels(visit: Visit, opencode: Opencode, workspace: Workspace, providers: Providers) {
  const rows: Row[] = []
  for (const model of await modelsInUse(workspace, providers)) {
    visit.onStep?.(`Asking ${model}`)
    const isOffered = providers.models.some(({ id }) => id === model)
    const ask = async (scratch: string) =>
      roundTrip(opencode, await mirrorSetup(opencode, visit.root, visit.env, scratch), model, visit.signal)
    rows.push(await row(`Model ${model}`, () => (isOffered ? inScratch(ask) : NOT_OFFERED)))
  }
  return rows
}

/** Runs the self-test now, with a row for each thing that it asks of OpenCode. */
export async function examineDrift(visit: Visit): Promise<{ rows: Row[]; report: DriftReport | null }> {
  const { program } = visit
  const first = await row("OpenCode", () => judgeProgram(program))
  if (program.fault) return { rows: [first, await row("Drift watch", () => NO_OPENCODE)], report: null }
  visit.onStep?.("Running the self-test")
  const report = await testDrift({ ...visit, opencode: program })
  const probes = report.probes.map(({ name, held, detail }) =>
    row(upperFirst(name), () => ({ state: PROBE_STATES[`${held}` as const], detail, fix: null })),
  )
  const last = row("Drift watch", () => judgeDrift(program, report))
  return { rows: [first, ...(await Promise.all([...probes, last]))], report }
}
