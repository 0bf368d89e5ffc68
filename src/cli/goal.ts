import { Command, Option } from "commander"
import { firstLine } from "../base/words"
import { describeGoal, type GoalUpdate, isOpen } from "../engine/runs"
import { type Goal, GoalProgress } from "../protocol/goal"
import { packsOn } from "../protocol/packs"
import { type JsonOption, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

interface Options extends JsonOption {
  session?: string
}

/** In an agent's shell, the goal is its own session's. */
const sessionOf = ({ session }: Options) => process.env.PARALLAX_SESSION_ID || session

const PACK_IS_OFF =
  'Agents see goals, and continue them, only with { "packs": { "goals": true } } in .parallax/config.json.'

async function reportGoal(options: Options, goal: Goal) {
  // A config that cannot be read is reported wherever work would begin.
  const config = await (await openEngine()).config().catch(() => null)
  const note = isOpen(goal) && config && !packsOn(config.packs).includes("goals") ? `\n${PACK_IS_OFF}` : ""
  report(options, YES, { json: { format: 1, ...goal }, text: describeGoal(goal) + note })
}

export const goal = new Command("goal").description("one goal for a session")

const command = (name: string, description: string, isDefault = false) =>
  goal.command(name, { isDefault }).description(description).option("--session <id>", "OpenCode's session")

async function update(options: Options, change: GoalUpdate) {
  const { goals } = await openEngine()
  const by = process.env.PARALLAX_SESSION_ID ? "agent" : "person"
  await reportGoal(options, await goals.update((await goals.get(sessionOf(options))).id, change, by))
}

command("get", "show the session's goal, or the newest", true).action(async (options: Options) =>
  reportGoal(options, await (await openEngine()).goals.get(sessionOf(options))),
)

goal
  .command("list")
  .description("list this workspace's goals, newest first")
  .action(async (options: JsonOption) => {
    const goals = await (await openEngine()).goals.list()
    const lines = goals.map((one) => `${one.status.padEnd(11)}  ${one.session ?? "-"}  ${firstLine(one.objective)}`)
    report(options, YES, { json: { format: 1, goals }, text: lines.join("\n") || "This workspace has no goal." })
  })

command("create", "set a goal; without --session, the next session that you write in takes it")
  .argument("<objective>")
  .option("--continue", "send the agent back to it whenever it stops short")
  .action(async (objective: string, options: Options & { continue?: boolean }) => {
    if (options.continue) requirePerson("turn continuation on")
    const { goals } = await openEngine()
    await reportGoal(
      options,
      await goals.create(sessionOf(options) ?? null, objective, { continues: options.continue }),
    )
  })

command("update", "change a goal; done needs the state verified")
  .addOption(new Option("--status <status>").choices(GoalProgress.options))
  .option("--objective <text>")
  .action((options: Options & GoalUpdate) => update(options, { status: options.status, objective: options.objective }))

command("continue", "turn continuation on, or lift its pause, from the end of the session's next turn").action(
  (options: Options) => {
    requirePerson("turn continuation on")
    return update(options, { continues: true })
  },
)

command("stop", "turn continuation off").action((options: Options) => update(options, { continues: false }))

command("drop", "give a goal up").action((options: Options) => {
  requirePerson("drop a goal")
  return update(options, { status: "dropped" })
})
