import assert from "node:assert/strict"
import { delimiter } from "node:path"
import { commandLine } from "../../src/protocol/checks"
import { PATHS, requireBubblewrap } from "../support/confinement"
import { expectEvidence, openProject } from "../support/evidence"
import { contentOf } from "../support/project"
import { buggy, OWN_TOOLS, SAMPLES } from "../support/toolchain-samples"
import { requireTool } from "../support/tools"

const RUNNABLE = Object.values(SAMPLES)
  .flatMap(Object.entries)
  .filter(([, { tool }]) => tool)

for (const machine of ["withOverlays", "withoutOverlays"]) {
  describe(`a confined fix is proven ${machine === "withOverlays" ? "with" : "without"} overlays`, () => {
    for (const [runner, sample] of RUNNABLE) {
      it(`under ${runner}`, async function () {
        const {
          tool,
          command,
          prepare,
          installed,
          source: [path, code],
          good,
          bad,
        } = sample
        requireBubblewrap(this)
        requireTool(this, tool)
        const env = { PATH: `${PATHS[machine]()}${delimiter}${OWN_TOOLS}` }
        const project = await openProject(buggy(sample, good), { prepare, env })
        project.write({ [path]: code("a + b"), [bad[0]]: bad[1] })
        const before = installed && contentOf(project.path(installed))
        const result = await project.verify()
        expectEvidence(result, { proof: "proven" })
        assert.equal(commandLine(result.runs[0].check), command)
        if (installed) assert.deepEqual(contentOf(project.path(installed)), before)
      })
    }
  })
}
