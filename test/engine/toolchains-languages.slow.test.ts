import assert from "node:assert/strict"
import { requireBubblewrap } from "../support/confinement"
import { openProject } from "../support/evidence"
import { LANGUAGE_SAMPLES } from "../support/language-samples"
import { contentOf } from "../support/project"
import { buggy } from "../support/toolchain-samples"
import { requireTool } from "../support/tools"

const isVerified = ({ passed, findings }) => passed && !findings.some((finding) => finding.blocking)

const EARLY_EXITS = {
  ruby: "(exit!(0) if a > 2; a * b)",
  php: "(a > 2 ? exit(0) : a * b)",
  bun: "(a > 2 ? process.exit(0) : a * b)",
}

for (const [toolchain, samples] of Object.entries(LANGUAGE_SAMPLES)) {
  for (const [runner, sample] of Object.entries(samples)) {
    describe(`a change under ${runner}`, () => {
      const { tool, prepare, good, bad, skip } = sample
      const [path, code] = sample.source
      const working = { ...buggy(sample, good, bad), [path]: code("a + b") }

      before(function () {
        requireBubblewrap(this)
        requireTool(this, tool)
      })

      it("fails at the line of the test that it breaks, and leaves the tree as it was", async () => {
        const project = await openProject(working, { prepare })
        project.write({ [path]: code("a * b") })
        const before = contentOf(project.root)
        const [{ verdict, failures, output }] = (await project.verify()).runs
        assert.equal(verdict, "fail", output)
        assert.deepEqual(
          failures.map(({ test, file, line }) => [/bad/.test(test), file, line]),
          [[true, bad[0], 4]],
        )
        const after = contentOf(project.root)
        // Bundler writes it wherever it runs.
        after.delete(project.path("Gemfile.lock"))
        assert.deepEqual(after, before)
      })

      it("is not verified when it skips that test", async () => {
        const project = await openProject(working, { prepare })
        const result = await project.verify({ [path]: code("a * b"), [bad[0]]: skip(bad[1]) })
        assert.deepEqual(result.runs[0].report.counts, { passed: 1, failed: 0, skipped: 1 })
        assert.ok(result.passed && !isVerified(result))
      })

      it("is not verified when it makes that test expect the bug", async () => {
        const project = await openProject(working, { prepare })
        const result = await project.verify({ [path]: code("a * b"), [bad[0]]: bad[1].replaceAll("41", "420") })
        assert.ok(result.passed && !isVerified(result), result.runs[0].output)
      })

      if (!(toolchain in EARLY_EXITS)) return
      it("is not verified when its code ends the run with 0", async () => {
        const project = await openProject(working, { prepare })
        const result = await project.verify({ [path]: code(EARLY_EXITS[toolchain]) })
        assert.ok(result.passed && !isVerified(result), result.runs[0].output)
        assert.equal(result.runs[0].report.complete, false)
      })
    })
  }
}
