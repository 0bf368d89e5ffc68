/** The choices of Cargo features without which code is not built. */
import { posix } from "node:path"
import { childrenOf, fieldOf, type SyntaxNode } from "../../../base/syntax/tree"
import type { ProjectFiles } from "../../toolchain"
import { ancestorsOf, attributesOf, isA } from "./nodes"

const conditionsIn = (code: string) =>
  [...code.replace(/\s+/g, " ").matchAll(/\bcfg!?\([^\]]*\bfeature\b[^\]]*\)/g)].map(([condition]) => condition)

/** Those on `node` and on what is around it in its file. */
export function featuresAround(node: SyntaxNode) {
  return [node, ...ancestorsOf(node)].flatMap((one) => {
    const inner = childrenOf(one).filter((child) => isA(child, "inner_attribute_item"))
    const attributes = [...attributesOf(one), ...inner].flatMap(({ text }) => conditionsIn(text))
    const asked = isA(one, "block", "else_clause") ? conditionsIn(fieldOf(one.parent, "condition")?.text ?? "") : []
    return [...attributes, ...asked.map((condition) => (isA(one, "block") ? condition : `!${condition}`))]
  })
}

/** Those on the `mod name;` that pull in the file, or a folder around it. */
export async function featuresOfFile(path: string, project: ProjectFiles) {
  const found: string[] = []
  for (let module = path.replace(/(\/mod)?\.rs$/, ""); module.includes("/"); module = posix.dirname(module)) {
    const dir = posix.dirname(module)
    for (const parent of [`${dir}.rs`, `${dir}/mod.rs`, `${dir}/lib.rs`, `${dir}/main.rs`]) {
      const text = (await project.read(parent)) ?? ""
      for (const [, above = "", name] of text.matchAll(/(?<=^|[;{}])([^;{}]*)\bmod (\w+);/g))
        if (name === posix.basename(module)) found.push(...conditionsIn(above))
    }
  }
  return found
}
