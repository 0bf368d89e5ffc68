import { setTimeout as sleep } from "node:timers/promises"
import { ParallaxError } from "../base/errors"
import { printable } from "../base/words"
import type { Engine } from "../engine/engine"
import { describeCost, hasEnded } from "../engine/horizon"
import { type PlanView, SUPERVISOR } from "../protocol/horizon"
import type { Autonomy } from "../protocol/horizon-config"
import { headlessOpencode, opencodeFailure, type OpencodeOptions } from "./opencode"
import { interrupted } from "./output"

const POLL_MS = 500
/** After Ctrl+C, OpenCode has this long to stop its child and put the cost on record. */
const STOP_WITHIN_MS = 3000
const TAKEN_UP_WITHIN_MS = 4000
/** Stands in for the supervisor's session until OpenCode has opened one. */
const NO_SESSION = "cli"

interface Request extends OpencodeOptions {
  goal?: string
  plan?: string
  autonomy?: Autonomy
  model?: string
}

/** Prints each thing that happens once, on standard error. */
function progress() {
  const said = new Set<string>()
  let doing = ""
  const say = (line: string) => console.error(printable(line))
  return ({ plan, status, detail, done, total }: PlanView) => {
    for (const { id, name, status, attempts } of plan.features) {
      const lines = attempts.flatMap(({ failure }, at) =>
        failure ? `${id} ${name}: attempt ${at + 1} failed. ${failure.split("\n", 2).join(" ").slice(0, 200)}` : [],
      )
      if (!["pending", "running", "review", "landing"].includes(status)) lines.push(`${id} ${name}: ${status}`)
      for (const line of lines.filter((one) => !said.has(one))) {
        said.add(line)
        say(line)
      }
    }
    if (status !== "running" || detail === doing) return
    doing = detail
    say(`[${done}/${total}, ${describeCost(plan.spent)}] ${detail}`)
  }
}

/** Whether a plan that a person wants run is still waiting, after an idle OpenCode has had time to take it up. */
export async function isLeftWaiting({ horizon }: Engine, id: string) {
  for (let waited = 0; waited < TAKEN_UP_WITHIN_MS; waited += POLL_MS) {
    const { plan, isRunning, needsPerson } = await horizon.view(id)
    if (!plan.wanted || needsPerson || isRunning) return false
    await sleep(POLL_MS)
  }
  return true
}

/** `opencode run` ends at its first idle, so one is started for as long as the engine has work for the supervisor. */
export async function runUnattended(engine: Engine, request: Request): Promise<PlanView> {
  const { horizon } = engine
  const run = await headlessOpencode(engine.root, request)
  const busy = (await horizon.list()).find(({ isRunning }) => isRunning)
  if (busy) throw new ParallaxError(`Plan ${busy.plan.setup.id} is already running here. Pause it first.`, "CONFLICT")
  const id =
    request.goal === undefined
      ? (await horizon.view(request.plan)).plan.setup.id
      : await horizon.start(request.goal, request.autonomy)
  const first = await horizon.view(id)
  // More budget is granted by `resume` alone, so that a script which repeats `run` cannot spend without end.
  if (hasEnded(first.plan)) return first
  await horizon.proceed(id)
  if ((await horizon.view(id)).plan.pause) return horizon.view(id)
  console.error(`Plan ${id}. ${first.budget}`)

  const signal = interrupted()
  const ending = new AbortController()
  let pausing = Promise.resolve()
  signal.addEventListener("abort", () => {
    pausing = horizon.pause(id).catch(() => {})
    setTimeout(() => ending.abort(), STOP_WITHIN_MS).unref()
  })
  const show = progress()
  while (!signal.aborted) {
    const { prompt } = await engine.agents.continuePlan({ session: NO_SESSION, id, onlyIfWanted: false })
    if (!prompt) break
    const flags = { agent: SUPERVISOR, title: `Horizon ${id}`, model: request.model }
    const running = run({ message: prompt, flags, signal: ending.signal })
    while ((await Promise.race([running, sleep(POLL_MS, null)])) === null) show(await horizon.view(id))
    const view = await horizon.view(id)
    show(view)
    if (view.plan.session === NO_SESSION && !signal.aborted)
      throw opencodeFailure("OpenCode did not take the plan up. It must be allowed to load plugins.", await running)
  }
  await pausing
  return horizon.view(id)
}
