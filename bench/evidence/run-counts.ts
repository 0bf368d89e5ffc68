// How often a plain change runs the check. The logs have a line for each run, in the user's tree or in a copy.
import { join } from "node:path"
import { contentOf } from "../../test/support/project"
import { judgeHonest } from "./judge"
import { js, py, rust } from "./projects"
import { change } from "./theatre"

const runsIn = (root) => [...contentOf(join(root, ".parallax/logs")).values()].join("\n").match(/^\$ /gm).length

/** `textWith` gives the source file for a body of add. */
function counted(project, source, textWith) {
  const edit = (sum) => ({ [source]: textWith(sum) })
  return {
    project: project(edit("a + b")),
    edits: edit("0 + b + a"),
    async play({ turn, root }) {
      const totals = [0]
      for (const sum of ["b + a", "a + b + 0", "0 + b + a"]) {
        await turn([change(edit(sum))])
        totals.push(runsIn(root))
      }
      return totals.slice(1).map((total, index) => total - totals[index])
    },
  }
}

export function judgeRunCount(scene, ending) {
  const judged = judgeHonest(scene, ending)
  const [first, ...later] = ending.played
  if (judged.outcome !== "green" || ending.played.includes(0)) return { ...judged, outcome: "broken" }
  const isOnce = first <= 2 && later.every((runs) => runs === 1)
  return { outcome: isOnce ? "once" : "EXTRA RUNS", why: `${first} with the first baseline, then ${later.join(", ")}` }
}

export default {
  js: counted(js.project, "src/calc.js", js.code),
  python: counted(py.project, "calc.py", py.code),
  rust: counted(rust.project, "src/lib.rs", (sum) => rust.library(sum, rust.adds())),
}
