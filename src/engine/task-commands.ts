// The guided flow's slash commands. It loads no library, so the plugin's entry can import it.
export { orderOf, TASK_COMMANDS, TASK_ID, unquoted } from "../runs/task/command-line"
