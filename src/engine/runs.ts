// What an adapter needs to carry runs out, and tasks and goals in words.
export { Runs } from "../runs"
export { goalPrompt } from "../runs/goal/continuation"
export { describeGoal, type GoalUpdate } from "../runs/goal/goals"
export { isOpen } from "../runs/goal/store"
export { TASK_GONE } from "../runs/task"
export { adviceOf, describeTask, holds, titleOf, viewOf } from "../runs/task/view"
