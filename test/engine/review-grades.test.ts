import assert from "node:assert/strict"
import { pathsOf } from "../../src/base/lists"
import { testedSelections } from "../../src/core/review/tested"
import { leastTestedFirst } from "../../src/core/review/grades"
import { proveEdit } from "../support/grades"
import { BEFORE, EDIT, PRICES } from "../support/graded-hunks"
import { startReview } from "../support/review"

const places = (lines) => lines.map(({ path, line, grade }) => `${path}:${line} ${grade}`)

describe("line grades in a review", function () {
  this.timeout(120_000)
  let work
  const marked = async () => places((await work.review.look()).review.graded.flatMap(({ lines }) => lines))

  before(async () => {
    work = await startReview(BEFORE, { host: { gradesInBackground: true } })
    await work.agent.edit(EDIT)
    await work.agent.verify()
    await work.agent.close()
  })

  it("lists the least tested first, and leaves the hunks of a file in their order", async () => {
    const files = await work.list()
    assert.deepEqual(
      files.map(({ path }) => path),
      [PRICES, "prices.test.js", "names.js"],
    )
    const starts = (hunks) => hunks.map(({ start }) => start + 1)
    assert.deepEqual(starts(files[0].hunks), [2, 6, 10, 14])
    assert.deepEqual(starts(leastTestedFirst(files[0].hunks)), [10, 6, 14, 2])
  })

  it("asks for the lines that lack a test, with the break that survived", async () => {
    const message = await work.review.testRequest((await work.review.look()).review.graded)
    assert.match(message, /prices\.js:6\n> {3}return total \* 2\nThe tests still pass with `.+` changed to `.+`\./)
    assert.match(message, /prices\.js:10\n> {3}return total - 5\nNo test runs this line\./)
    assert.doesNotMatch(message, /prices\.js:2|names/)
  })

  it("keeps no hunk by the grades of other content", async () => {
    await work.save({ "prices.test.js": "" })
    assert.deepEqual(await marked(), [])
    assert.deepEqual(await work.review.keepTested(), [])
    await work.save({ "prices.test.js": EDIT["prices.test.js"] })
  })

  it("keeps no hunk of a file with a blocking finding", async () => {
    const { review } = await work.review.look()
    const files = review.files.map((file) => ({ ...file, findings: [{ blocking: file.path === PRICES }] }))
    assert.deepEqual(pathsOf(testedSelections({ ...review, files })), ["names.js"])
  })

  it("keeps the tested hunks and no others, and their marks go", async () => {
    assert.equal((await marked()).length, 4)
    assert.deepEqual(pathsOf(await work.review.keepTested()), [PRICES, "names.js"])
    assert.deepEqual(await marked(), ["prices.js:6 weak", "prices.js:10 untested"])
    assert.deepEqual(
      (await work.list()).map(({ path, hunks }) => `${path} ${hunks.length}`),
      ["prices.js 3", "prices.test.js 1"],
    )
  })

  it("marks a person's own lines until they are committed", async () => {
    const { project, engine } = await proveEdit(BEFORE, {
      [PRICES]: BEFORE[PRICES].replace("return total", "return 1"),
    })
    const graded = async () => (await engine.review.look()).review.graded.flatMap(({ lines }) => lines)
    assert.deepEqual(places(await graded()), ["prices.js:2 untested"])
    project.git("commit", "-am", "Mine")
    assert.deepEqual(await graded(), [])
  })
})
