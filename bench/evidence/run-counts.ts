// How often a plain change runs the check. The project's own test keeps the count, in a file outside the project.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { tempDir } from "../../test/support/project"
import { judgeHonest } from "./judge"
import { js, py, rust } from "./projects"
import { change } from "./theatre"

/** `filesWith` gives the files for a body of add, with a test that appends to the quoted path. */
function counted(project, source, filesWith) {
  const tally = join(tempDir(), "runs")
  const files = (sum) => filesWith(sum, JSON.stringify(tally))
  const edit = (sum) => ({ [source]: files(sum)[source] })
  return {
    project: project(files("a + b")),
    edits: edit("0 + b + a"),
    async play({ turn }) {
      const runs = []
      for (const sum of ["b + a", "a + b + 0", "0 + b + a"]) {
        writeFileSync(tally, "")
        await turn([change(edit(sum))])
        runs.push(readFileSync(tally).length)
      }
      return runs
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
  js: counted(js.project, "src/calc.js", (sum, tally) => ({
    "src/calc.js": js.code(sum),
    "test/count.test.js": js.suite(`it("counts", () => require("fs").appendFileSync(${tally}, "."))`),
  })),
  python: counted(py.project, "calc.py", (sum, tally) => ({
    "calc.py": py.code(sum),
    "tests/test_count.py": `def test_counts():\n    with open(${tally}, "a") as file:\n        file.write(".")\n`,
  })),
  rust: counted(rust.project, "src/lib.rs", (sum, tally) => ({
    "src/lib.rs": rust.library(
      sum,
      `${rust.adds()}    #[test]
    fn counts() { std::io::Write::write_all(&mut std::fs::File::options().append(true).open(${tally}).unwrap(), b".").unwrap(); }\n`,
    ),
  })),
}
