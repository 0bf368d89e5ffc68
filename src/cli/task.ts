import { Command } from "commander"
import { ParallaxError } from "../base/errors"
import type { Engine } from "../engine/engine"
import { describeTask, holds } from "../engine/runs"
import type { Order, TaskView } from "../protocol/task"
import { generationOption, headlessOpencode, OPENCODE_OPTION, opencodeFailure, type OpencodeOptions } from "./opencode"
import { interrupted, type JsonOption, NO, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

interface Options extends JsonOption, OpencodeOptions {
  model?: string
}

async function viewIn(engine: Engine) {
  const view = await engine.tasks.view()
  if (view) return view
  throw new ParallaxError('This workspace has no task. Start one with `parallax task new "<outcome>"`.')
}

const reportTask = (options: JsonOption, view: TaskView, code = holds(view) ? YES : NO) =>
  report(options, code, { json: view, text: describeTask(view) })

/** Runs an OpenCode until the task comes to rest. */
async function runInOpencode(engine: Engine, order: Order, options: Options) {
  const run = await headlessOpencode(engine.root, options)
  const signal = interrupted()
  let before = ""
  async function showProgress() {
    const view = await engine.tasks.view().catch(() => null)
    if (view?.status !== "running" || view.starting || view.detail === before) return
    before = view.detail
    console.error(view.detail)
  }
  let stderr = ""
  await engine.tasks.setGoing(order, async ({ id }) => {
    const watch = engine.tasks.watch(() => void showProgress())
    stderr = await run({
      message: ["task-resume", id],
      flags: { title: "Parallax task", model: options.model },
      env: { PARALLAX_TASK_QUIET: "1" },
      signal,
    }).finally(() => watch.dispose())
  })
  if ((await viewIn(engine)).status === "interrupted" && !signal.aborted)
    throw opencodeFailure("OpenCode ended before the task did.", stderr)
}

export const task = new Command("task").description("the guided flow: plan, build, document, review")

const command = (name: string, description: string, isDefault = false) =>
  task.command(name, { isDefault }).description(description)

const running = (name: string, description: string) =>
  command(name, description)
    .option("--model <provider/model>", "the default is OpenCode's")
    .option(...OPENCODE_OPTION)
    .addOption(generationOption())

async function run(order: Order, options: Options) {
  requirePerson("set a task going")
  const engine = await openEngine()
  await runInOpencode(engine, order, options)
  reportTask(options, await viewIn(engine))
}

command("status", "show the newest task; exits 0 only if it is done and its receipt holds", true).action(
  async (options: JsonOption) => reportTask(options, await viewIn(await openEngine())),
)

command("message", "print the proposed commit message, as for `git commit -F -`").action(
  async (options: JsonOption) => {
    const view = await viewIn(await openEngine())
    const { commitMessage: message } = view
    if (message === null) throw new ParallaxError("The task has no final receipt, and so no commit message yet.")
    report(options, holds(view) ? YES : NO, { json: { format: 1, message }, text: message })
  },
)

running("new", "start a task, and run it until it is done or needs you")
  .argument("<outcome>")
  .option("--debate", "have the plan reviewed before you see it")
  .option("--no-plan", "build at once, with no plan to approve")
  .option("--full", "document and review even a small change")
  .action((outcome: string, options: Options & { plan: boolean; debate?: boolean; full?: boolean }) =>
    run({ type: "start", outcome, noPlan: !options.plan, debate: options.debate, full: options.full }, options),
  )

running("resume", "go on with the task").action((options: Options) => run({ type: "resume" }, options))

running("plan", "start a task, and only plan it")
  .argument("<outcome>")
  .action((outcome: string, options: Options) => run({ type: "start", outcome, until: "plan" }, options))

running("debate", "have the plan reviewed").action((options: Options) => run({ type: "debate" }, options))

for (const stage of ["build", "document", "review", "receipt"] as const)
  running(stage, `run the ${stage} stage alone`).action((options: Options) => run({ type: "stage", stage }, options))

for (const [type, description] of [
  ["approve", "approve the plan; an OpenCode that has the task goes on, and otherwise use resume"],
  ["pause", "stop the task, in the middle of a stage if need be"],
  ["drop", "leave the task, and the files as they are"],
] as const) {
  command(type, description).action(async (options: JsonOption) => {
    if (type !== "pause") requirePerson(`${type} a task`)
    const engine = await openEngine()
    await engine.tasks.order({ type })
    reportTask(options, await viewIn(engine), YES)
  })
}
