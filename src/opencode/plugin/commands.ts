import { driftFolder } from "../../engine/paths"
import { TASK_COMMANDS } from "../../engine/task-commands"
import { IMPLEMENTER, MODES } from "../../protocol/names"
import { hasOurImplementer } from "./debate-agents"
import type { OpenCodeConfig } from "./opencode"

export const MODE_COMMAND = "parallax-mode"

export const DEBATE_COMMANDS = {
  debate: "[--rounds 1-10] [--set:name] topic: a panel of models debates it",
  hyperplan: "[--force] plan or its file: five critics attack it",
  "review-plan": "plan or its file: another vendor reviews it, then it is frozen",
  "review-diff": "[--base commit]: another vendor reviews the newest change, or the branch",
  "debate-answer": "choice: answer the debate's question, or cancel",
  "debate-resume": "[id]: go on with an interrupted debate",
}

/** A command that the user or another plugin has defined stays theirs. */
export function addCommands(config: OpenCodeConfig, descriptions: Record<string, string>, agent?: string) {
  const commands = (config.command ??= {})
  for (const [name, description] of Object.entries(descriptions))
    commands[name] ??= { description, template: "$ARGUMENTS", ...(agent && { agent }) }
}

export const oursAmong = ({ command = {} }: OpenCodeConfig, descriptions: Record<string, string>) =>
  new Set(
    Object.entries(command).flatMap(([name, one]) =>
      name in descriptions && "description" in one && one.description === descriptions[name] ? name : [],
    ),
  )

export function registerCommands(config: OpenCodeConfig, driftTemplate: string) {
  addCommands(config, { [MODE_COMMAND]: `switch mode: ${MODES.join(", ")}`, ...TASK_COMMANDS }, "parallax")
  addCommands(config, DEBATE_COMMANDS)
  const commands = (config.command ??= {})
  // A plain template, so that it works when hooks do not. No model sees it until the user runs it.
  commands["parallax-drift"] ??= {
    description: "[report]: triage a failed self-test, and propose repairs on a branch",
    template: driftTemplate.replace("REPORTS", () => driftFolder()),
    agent: "parallax",
  }
  if (!hasOurImplementer(config)) return
  commands.implement ??= {
    description: "[path]: the implementer carries out a frozen plan",
    template: "Carry out the frozen plan. $ARGUMENTS",
    agent: IMPLEMENTER,
    subtask: true,
  }
}
