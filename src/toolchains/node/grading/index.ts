import type { Grading } from "../../grading"
import { SCRIPT } from "../files"
import { commandsFor } from "./commands"
import { nameOf } from "./current-test"
import { read } from "./read"
import { prepare } from "./runtime"

export const grading: Grading = { files: SCRIPT, read, prepare, commandsFor, nameOf }
