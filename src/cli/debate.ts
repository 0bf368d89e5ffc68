import { Argument, Command } from "commander"
import { ParallaxError } from "../base/errors"
import { paragraphs } from "../base/words"
import { describeQuestion, describeResult } from "../engine/debates"
import type { Engine } from "../engine/engine"
import { DEBATE_STATUS_WORDS, type DebateView, KIND_WORDS } from "../protocol/debate-view"
import { Side } from "../protocol/debate-webview"
import { caveatOf, spendWords } from "../protocol/debate-words"
import { resumeInOpencode } from "./debate-resume"
import { generationOption, OPENCODE_OPTION, type OpencodeOptions } from "./opencode"
import { CANNOT_SAY, type JsonOption, NO, report, requirePerson, YES } from "./output"
import { openEngine } from "./root"

const NO_DEBATE = "There is no debate yet. Start one in OpenCode with /debate."
const ID = ["[id]", "a debate's id, or its beginning; the newest by default"] as const

function headline(view: DebateView) {
  const { id, kind, status, starting, result, reviewed, title } = view
  return [
    id,
    KIND_WORDS[kind],
    starting ? "Starting" : DEBATE_STATUS_WORDS[status],
    caveatOf(view),
    result?.type === "verdict" && `${result.verdict}${reviewed?.stale ? " (stale)" : ""}`,
    title,
  ]
    .filter(Boolean)
    .join("  ")
}

function describe(view: DebateView, root: string) {
  const { id, question, status } = view
  if (view.endedAt) return describeResult(view, root)
  return paragraphs(
    `${headline(view)}\nRounds completed: ${view.roundsCompleted}. Used: ${spendWords(view.spend)}.`,
    question && `${question.title}\n${describeQuestion(question)}\n\nparallax debate answer ${id} <choice>`,
    status === "interrupted" && `To go on: parallax debate resume ${id}`,
  )
}

/** A finished debate; for a review, a PASS on the present content. */
function isYes({ status, result, reviewed }: DebateView) {
  if (status !== "done" && status !== "skipped") return false
  return result?.type !== "verdict" || (result.verdict === "PASS" && !reviewed?.stale)
}

async function find(engine: Engine, id: string | undefined) {
  const view = id === undefined ? (await engine.debates.list())[0] : await engine.debates.get(id)
  if (view) return view
  throw new ParallaxError(NO_DEBATE)
}

async function show(engine: Engine, id: string | undefined, options: JsonOption, exitCode?: number) {
  const view = await find(engine, id)
  report(options, exitCode ?? (isYes(view) ? YES : NO), { json: view, text: describe(view, engine.root) })
}

export const debate = new Command("debate").description("list, show, answer, resume or cancel debates")

debate
  .command("list", { isDefault: true })
  .description("list this project's debates, newest first")
  .action(async (options: JsonOption) => {
    const debates = await (await openEngine()).debates.list()
    const text = debates.map(headline).join("\n") || NO_DEBATE
    report(options, debates.length > 0 ? YES : CANNOT_SAY, { json: { debates }, text })
  })

debate
  .command("show")
  .description("show a debate's result, or the question that it waits on")
  .argument(...ID)
  .action(async (id: string | undefined, options: JsonOption) => show(await openEngine(), id, options))

debate
  .command("answer")
  .description("record a person's answer to a debate's question")
  .argument("<id>", "a debate's id, or its beginning")
  .argument("<choice>", "one that `parallax debate show` lists")
  .action(async (id: string, choice: string, options: JsonOption) => {
    requirePerson("answer a debate's question")
    const engine = await openEngine()
    const view = await find(engine, id)
    await engine.debates.answer(view.id, view.question?.id ?? null, choice)
    await show(engine, view.id, options, YES)
  })

debate
  .command("rule")
  .description("record whose side you take on a point of a review's deadlock; the last ruling freezes a plan")
  .argument("<id>", "a debate's id, or its beginning")
  .argument("<point>", "one that `parallax debate show` lists, such as F1")
  .addArgument(new Argument("<side>", "the author is the session's model").choices(Side.options))
  .action(async (id: string, point: string, side: Side, options: JsonOption) => {
    requirePerson("rule on a deadlock")
    const engine = await openEngine()
    await engine.debates.rule(id, point, side)
    await show(engine, id, options, YES)
  })

debate
  .command("resume")
  .description("go on with a debate, in an OpenCode that is started for it; finished turns are kept")
  .argument(...ID)
  .option(...OPENCODE_OPTION)
  .addOption(generationOption())
  .action(async (id: string | undefined, options: JsonOption & OpencodeOptions) => {
    requirePerson("resume a debate")
    const engine = await openEngine()
    const view = await find(engine, id)
    if (view.status === "running") throw new ParallaxError(`Debate ${view.id} is running already.`, "CONFLICT")
    if (!view.endedAt) await resumeInOpencode(engine, view.id, options)
    await show(engine, view.id, options)
  })

debate
  .command("cancel")
  .description("end a debate, and stop its members")
  .argument(...ID)
  .action(async (id: string | undefined, options: JsonOption) => {
    requirePerson("cancel a debate")
    const engine = await openEngine()
    const view = await find(engine, id)
    await engine.debates.cancel(view.id)
    await show(engine, view.id, options, YES)
  })
