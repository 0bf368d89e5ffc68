import assert from "node:assert/strict"
import fc from "fast-check"
import { follow, undoBlocks } from "../../../src/core/hunks/blocks"

const SEEDED = { seed: 4, numRuns: 1500 }
/** Few different lines, so that most diffs are ambiguous. */
const line = fc.constantFrom("\n", "}\n", "a\n", "b\r\n")
const text = fc.array(line, { maxLength: 12 })
const splice = fc.record({ at: fc.nat(), remove: fc.nat(3), lines: fc.array(line, { maxLength: 3 }) })
const spliced = (lines, { at, remove, lines: added }) => lines.toSpliced(at % (lines.length + 1), remove, ...added)
const undoable = ({ blocks }) => blocks.filter(({ author }) => author === "agent")

function undoInTurn(marked, order) {
  for (let step = 0; undoable(marked).length > 0; step++) {
    const blocks = undoable(marked)
    marked = undoBlocks(marked, [blocks[order[step % order.length] % blocks.length]])
  }
  return marked.lines
}

describe("hunks that are carried through edits", () => {
  const order = fc.array(fc.nat(), { minLength: 1, maxLength: 5 })

  it("undo to the original in any order, after any number of agent edits", () => {
    const property = fc.property(text, fc.array(text, { maxLength: 4 }), order, (original, versions, picks) => {
      let marked = { lines: original, blocks: [] }
      for (const [at, next] of versions.entries()) marked = follow(marked, next, "agent", `v${at}`)
      assert.equal(new Set(marked.blocks.map(({ id }) => id)).size, marked.blocks.length)
      assert.deepEqual(undoInTurn(marked, picks), original)
    })
    fc.assert(property, SEEDED)
  })

  it("hold a new or a deleted function whole, wherever the diff first put it", () => {
    const linesOf = (...parts) => parts.join("\n").split(/(?<=\n)/)
    const fn = (name, body) => `/**\n * ${name}\n */\nfunction ${name}() {\n  ${body}\n}\n`
    const without = (first) => linesOf(fn(first, 1), fn("c", 3))
    const withB = (first) => linesOf(fn(first, 1), fn("b", 2), fn("c", 3))
    for (const first of ["a", "renamed"]) {
      const added = follow({ lines: without("a"), blocks: [] }, withB(first), "agent", "v")
      const { start, end } = added.blocks.at(-1)
      assert.equal(added.lines.slice(start, end).join("").trim(), fn("b", 2).trim())
      const deleted = follow({ lines: withB("a"), blocks: [] }, without(first), "agent", "v")
      assert.equal(deleted.blocks.at(-1).lines.join("").trim(), fn("b", 2).trim())
    }
  })

  it("never cost a line that the user wrote, wherever it is and whatever the agent does to it", () => {
    const steps = fc.array(fc.tuple(fc.boolean(), splice), { maxLength: 8 })
    const property = fc.property(text, steps, order, (original, edits, picks) => {
      let marked = { lines: original, blocks: [] }
      const mine = new Set()
      for (const [at, [isUsers, edit]] of edits.entries()) {
        const next = spliced(marked.lines, isUsers ? { ...edit, lines: [`mine ${at}\n`] } : edit)
        if (isUsers) for (const one of marked.lines) if (!next.includes(one)) mine.delete(one)
        if (isUsers) mine.add(`mine ${at}\n`)
        const hidden = marked.blocks.filter(({ author }) => author === "agent").flatMap(({ lines }) => lines)
        marked = follow(marked, next, isUsers ? "user" : "agent", `v${at}`)
        // The agent replaced such a line, and the user then went on from the agent's text.
        const stillHidden = undoable(marked).flatMap(({ lines }) => lines)
        if (isUsers) for (const one of hidden) if (!stillHidden.includes(one)) mine.delete(one)
      }
      const left = undoInTurn(marked, picks)
      for (const one of mine) assert.ok(left.includes(one), one)
    })
    fc.assert(property, SEEDED)
  })

  it("take the user's removal of a doubled line for a removal of the agent's copy", () => {
    const marked = { lines: ["x\n", "x\n", "y\n"], blocks: [{ id: "1", author: "agent", start: 0, end: 1, lines: [] }] }
    assert.deepEqual(follow(marked, ["x\n", "y\n"], "user", "").blocks, [])
  })
})
