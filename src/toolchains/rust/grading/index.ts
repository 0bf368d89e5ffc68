import type { Grading } from "../../grading"
import { commandsFor, nameOf, prepare } from "./commands"
import { read } from "./read"

export const grading: Grading = { files: /\.rs$/, read, commandsFor, nameOf, prepare }
