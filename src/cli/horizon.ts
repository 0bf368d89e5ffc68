import { Command, Option } from "commander"
import { firstLine, some } from "../base/words"
import { dependentsOf, describePlan, headline, type Horizon, isHistory, isProven, listed } from "../engine/horizon"
import type { PlanView } from "../protocol/horizon"
import { Autonomy } from "../protocol/horizon-config"
import { isLeftWaiting, runUnattended } from "./horizon-run"
import { generationOption, OPENCODE_OPTION, type OpencodeOptions } from "./opencode"
import { type JsonOption, NO, report, requirePerson, YES } from "./output"
import { openEngine, openWithImports } from "./root"

interface Options extends JsonOption {
  plan?: string
}

const jsonOf = ({ plan, status, detail, done, total }: PlanView) => ({
  format: 1,
  ...{ id: plan.setup.id, goal: plan.setup.goal, autonomy: plan.setup.autonomy, status, detail, done, total },
  ...{ pause: plan.pause, spent: plan.spent, milestones: plan.milestones, history: plan.origin ?? null },
  features: listed(plan).map(({ id, name, milestone, status, attempts, blocker, reason }) => ({
    ...{ id, name, milestone, status, attempts: attempts.length, blocker, reason },
    receipt: attempts.at(-1)?.evidence?.receipt?.id ?? null,
    audit: attempts.at(-1)?.audit ?? null,
  })),
})

const reportPlan = (options: JsonOption, view: PlanView, code = isProven(view.plan) ? YES : NO) =>
  report(options, code, { json: jsonOf(view), text: describePlan(view) })

export const horizon = new Command("horizon").description("run and watch goals that outlive one turn")

const onPlan = (name: string, description: string) =>
  horizon.command(name).description(description).option("--plan <id>", "the default is the newest")

type RunOptions = Options & OpencodeOptions & { model?: string }

const onRun = (name: string, description: string) =>
  onPlan(name, description)
    .option("--model <provider/model>", "the default is OpenCode's")
    .option(...OPENCODE_OPTION)
    .addOption(generationOption())

async function act(
  options: Options,
  action: (plans: Horizon, id: string) => Promise<unknown>,
  more = (_: PlanView) => "",
) {
  const { horizon: plans } = await openEngine()
  const { id } = (await plans.view(options.plan)).plan.setup
  await action(plans, id)
  const view = await plans.view(id)
  report(options, YES, { json: jsonOf(view), text: headline(view) + more(view) + howToGoOn(view) })
}

function howToGoOn({ plan, status, awaitingApproval }: PlanView) {
  const waitsForOpencode =
    plan.wanted && !plan.pause && ["paused", "starting"].includes(status) && awaitingApproval.length === 0
  if (!waitsForOpencode) return ""
  const when = plan.session ? "The OpenCode that ran it goes on by itself. If that has ended," : "To go on,"
  return `\n${when} use \`parallax horizon run\`.`
}

onRun("run", "plan and build a goal with no editor, or without one, go on with a plan; exits 0 only if it completes")
  .argument("[goal]")
  .addOption(new Option("--autonomy <level>", "which approvals a new plan needs").choices(Autonomy.options))
  .action(async (goal: string | undefined, options: RunOptions & { autonomy?: Autonomy }) => {
    requirePerson("start or resume a plan")
    reportPlan(options, await runUnattended(await openEngine(), { ...options, goal }))
  })

onPlan("status", "show a plan, its features and its cost").action(async (options: Options) =>
  reportPlan(options, await (await openWithImports()).horizon.view(options.plan), YES),
)

horizon
  .command("list")
  .description("list this workspace's plans, newest first")
  .action(async (options: JsonOption) => {
    const views = await (await openWithImports()).horizon.list()
    const lines = views.map(
      ({ plan, status, done, total }) =>
        `${plan.setup.id}  ${status.padEnd(9)}  ${done}/${total}  ${firstLine(plan.setup.goal)}${isHistory(plan) ? "  [history]" : ""}`,
    )
    report(options, YES, {
      json: { plans: views.map(jsonOf) },
      text: lines.join("\n") || "This workspace has no plan.",
    })
  })

onPlan("pause", "stop a plan, in the middle of a task if need be").action((options: Options) =>
  act(options, (plans, id) => plans.pause(id)),
)

onRun("resume", "lift a pause, and grant a used-up budget again; in a terminal, run the plan if no OpenCode does")
  .option("--run", "run it here if no OpenCode takes it up, also outside a terminal")
  .option("--no-run", "only lift the pause")
  .action(async (options: RunOptions & { run?: boolean }) => {
    requirePerson("resume a plan")
    const runsHere = options.run ?? (process.stdout.isTTY && !options.json)
    if (!runsHere) return act(options, (plans, id) => plans.resume(id))
    const engine = await openEngine()
    const { id } = (await engine.horizon.view(options.plan)).plan.setup
    await engine.horizon.resume(id)
    if (await isLeftWaiting(engine, id))
      return reportPlan(options, await runUnattended(engine, { ...options, plan: id }))
    const view = await engine.horizon.view(id)
    const text = view.needsPerson ? headline(view) : `An OpenCode that is open goes on with plan ${id}.`
    report(options, YES, { json: jsonOf(view), text })
  })

onPlan("approve", "approve the milestone or feature that a plan waits for, or accept a flagged feature's findings")
  .argument("[id]", "a milestone or a feature")
  .option("--reason <text>", "why a flagged feature's findings are acceptable")
  .action((subject: string | undefined, options: Options & { reason?: string }) => {
    requirePerson("approve work")
    return act(options, async (plans, id) => {
      const flagged = (await plans.view(id)).plan.features.find((one) => one.id === subject && one.status === "flagged")
      return flagged ? plans.accept(id, flagged.id, options.reason ?? "") : plans.approve(id, subject)
    })
  })

onPlan("abandon", "end a plan for good and remove its working copies; what has landed stays").action(
  (options: Options) => {
    requirePerson("abandon a plan")
    return act(options, (plans, id) => plans.abandon(id))
  },
)

for (const [name, description] of [
  ["retry", "start a flagged, stuck, blocked, waiting, skipped or reverted feature afresh"],
  ["skip", "go on without a feature"],
] as const) {
  onPlan(name, description)
    .argument("<feature>")
    .action((feature: string, options: Options) => {
      requirePerson(`${name} a feature`)
      return act(options, (plans, id) => plans[name](id, feature))
    })
}

onPlan("unblock", "go on with a blocked feature, from its edits so far")
  .argument("<feature>")
  .option("--note <text>", "what its next worker should know")
  .action((feature: string, options: Options & { note?: string }) => {
    requirePerson("unblock a feature")
    return act(options, (plans, id) => plans.unblock(id, feature, options.note))
  })

onPlan("revert", "take a completed feature's edits out of the files, and name the features that depend on it")
  .argument("<feature>")
  .action((feature: string, options: Options) => {
    requirePerson("revert a feature")
    function dependents({ plan }: PlanView) {
      const names = dependentsOf(plan, feature).map(({ id, name, status }) => `${id} (${name}, ${status})`)
      return names.length > 0 ? `\nThese depend on it, and stay as they are: ${some(names, 20)}.` : ""
    }
    return act(options, (plans, id) => plans.revert(id, feature), dependents)
  })
