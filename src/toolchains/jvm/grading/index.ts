import { readSyntax } from "../../../base/syntax/tree"
import type { Grading } from "../../grading"
import { commandsFor, prepare } from "./commands"
import { namesNeededBy, namesNeededIn } from "./constants"
import { ANY_TEST, ownerFor, runtimeOf } from "./runtime"
import { statementsOf } from "./statements"
import { Switches } from "./switches"

/** A constant that other files can use. Finding their uses takes a read of every source. */
const SHARES_CONSTANT =
  /^(?!.*\bprivate\b).*\b(static final|final static) (int|long|float|double|boolean|char|byte|short|String) |\binterface\b[^]*\b[A-Z_]+ =/m

export const grading: Grading = {
  files: /\.java$/,
  async read(path, text, project) {
    const owner = ownerFor(path)
    const needed = SHARES_CONSTANT.test(text) ? await namesNeededBy(project) : namesNeededIn([text])
    const statements = await readSyntax("java", text, (root) => statementsOf(root, text, new Switches(owner), needed))
    return { statements, additions: (harness) => [{ at: text.length, text: runtimeOf(owner, harness) }] }
  },
  prepare,
  commandsFor,
  nameOf: (key) => (key === ANY_TEST ? "" : key.replace(/^.*\./, "").replace(/[$#]/g, " > ")),
}
