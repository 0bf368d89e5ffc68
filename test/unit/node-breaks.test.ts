import assert from "node:assert/strict"
import { runInNewContext } from "node:vm"
import { transformSync } from "esbuild"
import { instrument } from "../../src/core/grades/instrument"
import { findTargets } from "../../src/core/grades/targets"
import { withBreak } from "../support/grades"

const HARNESS = { folder: "/h", hits: "/h/hits", chosen: "/h/chosen", mostFirings: 1 }

async function read(path, text) {
  const lines = text.split("\n").map((_, at) => ({ line: at + 1, removed: [], isEarlier: false }))
  const { files, others } = await findTargets([{ path, text, isUtf8: true, lines }], { paths: [], read: () => null })
  assert.deepEqual(others, [])
  return files[0]
}

/** What the code puts in `seen`, and how it ends, with the switch `chosen` on. */
function behaviourOf(text, chosen = 0) {
  const seen = []
  const h = (tag, props, ...children) => ({ tag, props: { ...props }, children })
  const process = { pid: 1, __parallax: () => (id) => id !== 0 && id === chosen }
  const { code } = transformSync(text, { loader: "tsx", jsxFactory: "h" })
  try {
    runInNewContext(code, { seen, h, process }, { timeout: 1000 })
  } catch (error) {
    seen.push(error.name)
  }
  return JSON.stringify(seen)
}

const SAMPLE = `"use strict"
const rows = [
  { name: "é😀", size: 2 }, // A comment
  ...[{ name: "b", size: 0 }],
] as const
const named = () => {} // It keeps its name
let count = 0
count++
;[named.name].forEach((name) => seen.push(name))
outer: for (const { name, size = 1 } of rows) {
  if (size > 1) seen.push(name)
  else if (!size) continue outer
  else break
  count += size
}
do count--
while (count > 1)
function kind(value: string | number, missing?: { a(): string[] }) {
  switch (typeof value) {
    case "string":
    case "symbol":
      seen.push(this === undefined)
      break
    default:
      if (value === 0) return
      throw new Error("no text")
  }
  return (
    missing
      ?.a()
      .join() ??
    value
  )
}
class Box {
  size = 1 + 2
  get both() {
    const size = this.size
    return {
      size,
      large:
        size > 2 &&
        size < 9,
    }
  }
}
const view = (
  <ul
    id="a&amp;b"
    hidden
  >
    <li>{count}</li>
    {count > 0 && (
      <li />
    )}
  </ul>
)
seen.push(kind("a"), kind(0), new Box().both, view, count ? \`\${count}\` : /x/.source)
kind(1)
`

describe("breaks of JavaScript and TypeScript", () => {
  for (const [ends, text] of [
    ["LF", SAMPLE],
    ["a BOM and CRLF", `\uFEFF${SAMPLE.replaceAll("\n", "\r\n")}`],
  ]) {
    it(`change nothing while off, and do what their text does while on, with ${ends}`, async () => {
      const file = await read("a.tsx", text)
      const instrumented = instrument(file, HARNESS).text
      assert.equal(behaviourOf(instrumented), behaviourOf(text))
      for (const { line, switches, isInert } of file.targets) {
        assert.ok(isInert || switches.length > 0, `line ${line} has no break`)
        for (const { id, shown } of switches) {
          const written = behaviourOf(withBreak(text, { line, break: shown }))
          assert.equal(behaviourOf(instrumented, id), written, `line ${line}: ${shown.after}`)
        }
      }
    })
  }

  it("leave out imports, types, headings, logging, messages and waits, and have none for a stub", async () => {
    const { targets } = await read(
      "a.ts",
      `import { a } from "a"
const b = require("b")
type Call = {
  (): void
  <T>(one: T): T
}
const RETRY_DELAY_MS = 50
export const run = async (
  first: number,
): Promise<void> => {
  if (first) console.log(first)
  await sleep(RETRY_DELAY_MS)
  throw new RangeError(
    "too " + first,
  )
}
export function later() {}
module.exports = { run, later }
`,
    )
    assert.deepEqual(
      targets.map(({ line, isInert }) => [line, isInert]),
      [
        [13, false],
        [17, true],
      ],
    )
  })
})
