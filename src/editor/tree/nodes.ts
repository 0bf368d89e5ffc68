import type { Row } from "./row"

/** A row's place in its tree. It is the same object for as long as the row's key stays, and VS Code knows it by that. */
export class RowNode {
  row: Row = { key: "", label: "" }
  children: RowNode[] = []
  private drawn = ""

  constructor(
    readonly id = "",
    readonly parent?: RowNode,
  ) {}

  /** A node is the argument of its row's buttons. */
  get target() {
    return this.row.target
  }

  /**
   * Takes on `row`, and returns the fewest nodes to draw again. While VS Code redraws a node it forgets all below it,
   * so a click on a button there is lost, and hovers and menus close.
   */
  update(row: Row): RowNode[] {
    const known = new Map(this.children.map((child) => [child.id, child]))
    const placed = withIds(row.children ?? [], this.id).map(({ id, child }) => ({
      node: known.get(id) ?? new RowNode(id, this),
      child,
    }))
    const changedBelow = placed.flatMap(({ node, child }) => node.update(child))
    this.row = row
    this.children = placed.map(({ node }) => node)

    const before = this.drawn
    // VS Code indents a row by whether its siblings can be unfolded, so they are drawn together.
    this.drawn = JSON.stringify({
      ...row,
      children: this.children.map(({ id, children }) => [id, children.length > 0]),
    })
    return this.drawn === before ? changedBelow : [this]
  }

  find(matches: (row: Row) => boolean): RowNode | undefined {
    for (const child of this.children) {
      const found = matches(child.row) ? child : child.find(matches)
      if (found) return found
    }
    return undefined
  }
}

/** VS Code refuses a whole tree in which two items share an id. */
function withIds(rows: Row[], parent: string) {
  const seen = new Map<string, number>()
  return rows.map((child) => {
    const twins = seen.get(child.key) ?? 0
    seen.set(child.key, twins + 1)
    return { id: `${parent}/${encodeURIComponent(Buffer.from(child.key).toString())}#${twins}`, child }
  })
}
