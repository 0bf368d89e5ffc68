import assert from "node:assert/strict"
import { RowNode } from "../../../src/editor/tree/nodes"

const row = (key, children, more) => ({ key, label: key, children, target: { project: "p", feature: key }, ...more })
const plan = (...features) => row("", [row("plan", features)])

describe("a tree's nodes", () => {
  const labels = (nodes) => nodes.map((node) => node.row.label)
  let root
  beforeEach(() => {
    root = new RowNode()
    root.update(plan(row("a"), row("b")))
  })

  it("redraws nothing when nothing changed, and only the row that did", () => {
    assert.deepEqual(root.update(plan(row("a"), row("b"))), [])
    assert.deepEqual(labels(root.update(plan(row("a"), row("b", undefined, { description: "$0.02" })))), ["b"])
  })

  it("keeps a row's node and target when others come and go", () => {
    const b = root.find(({ key }) => key === "b")
    assert.deepEqual(labels(root.update(plan(row("new"), row("b")))), ["plan"])
    assert.equal(root.children[0].children[1], b)
    assert.equal(b.target.feature, "b")
  })

  it("gives rows with one key different ids", () => {
    root.update(plan(row("a"), row("a")))
    assert.equal(new Set(root.children[0].children.map(({ id }) => id)).size, 2)
  })
})
