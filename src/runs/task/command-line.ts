import { ParallaxError } from "../../base/errors"
import { LIMITS } from "../../base/limits"
import type { Order } from "../../protocol/task"

export const TASK_COMMANDS = {
  parallax: "[--debate] [--no-plan] [--full] outcome: plan, build, document and review it",
  "task-plan": "outcome: plan it, and no more",
  "task-approve": "approve the task's plan",
  "task-debate": "have the task's plan reviewed first",
  "task-build": "[outcome]: build the approved plan, or this outcome",
  "task-document": "update the docs that the change outdates",
  "task-review": "review the change, and fix what is found",
  "task-receipt": "give the final receipt and a commit message",
  "task-resume": "go on with the task",
  "task-pause": "pause the task",
  "task-drop": "leave the task, and the files as they are",
}
type TaskCommand = keyof typeof TASK_COMMANDS

/** What the commands that take no text ask for. */
const PLAIN_ORDERS: Record<Exclude<TaskCommand, "parallax" | "task-plan">, Order> = {
  "task-build": { type: "stage", stage: "build" },
  "task-document": { type: "stage", stage: "document" },
  "task-review": { type: "stage", stage: "review" },
  "task-receipt": { type: "stage", stage: "receipt" },
  "task-approve": { type: "approve" },
  "task-debate": { type: "debate" },
  "task-resume": { type: "resume" },
  "task-pause": { type: "pause" },
  "task-drop": { type: "drop" },
}

export const TASK_ID = /^[0-9a-f]{8}$/

const FLAGS = { "--debate": "debate", "--no-plan": "noPlan", "--full": "full" } as const

/** `opencode run` puts quotes around an argument with spaces. */
export const unquoted = (text: string) =>
  /^"((?:[^"]|\\")*)"$/s.exec(text.trim())?.[1]?.replaceAll('\\"', '"') ?? text.trim()

function startOf(args: string, options = 0): Extract<Order, { type: "start" }> {
  if (options > LIMITS.taskOptions)
    throw new ParallaxError(`That is more than ${LIMITS.taskOptions} options. Give each one once.`, "INVALID_INPUT")
  const flag = /^(--\S*)\s*/.exec(unquoted(args))
  if (!flag) return { type: "start", outcome: unquoted(args) }
  const [taken, name = ""] = flag
  const rest = unquoted(args).slice(taken.length)
  if (name === "--") return { type: "start", outcome: unquoted(rest) }
  if (Object.hasOwn(FLAGS, name)) return { ...startOf(rest, options + 1), [FLAGS[name as keyof typeof FLAGS]]: true }
  throw new ParallaxError(
    `${name} is not an option. There are ${Object.keys(FLAGS).join(", ")}. Put -- before an outcome that begins with dashes.`,
    "INVALID_INPUT",
  )
}

/** What a slash command asks for. */
export function orderOf(command: TaskCommand, args: string): Order {
  const hasArgs = unquoted(args) !== ""
  if (command === "parallax") return hasArgs ? startOf(args) : { type: "resume" }
  if (command === "task-plan") return { ...startOf(args), noPlan: false, until: "plan" }
  if (command === "task-build" && hasArgs) return { ...startOf(args), noPlan: true, until: "build" }
  if (command === "task-resume" && TASK_ID.test(args.trim())) return { type: "attend", id: args.trim() }
  if (hasArgs)
    throw new ParallaxError(`/${command} takes no text. Send that as a message of its own first.`, "INVALID_INPUT")
  return PLAIN_ORDERS[command]
}
