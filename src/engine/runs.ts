// What an adapter needs to carry runs out.
export { Runs } from "../runs"
export { parseDebateCommand } from "../runs/debate/options"
export { goalPrompt } from "../runs/goal/continuation"
export { orderOf, TASK_COMMANDS, TASK_ID, unquoted } from "../runs/task/command-line"
