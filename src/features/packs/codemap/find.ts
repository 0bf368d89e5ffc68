import { resolve } from "node:path"
import { distance } from "fastest-levenshtein"
import { ParallaxError } from "../../../base/errors"
import { within } from "../../../base/files/paths"
import { some } from "../../../base/words"
import type { CodeEntity, CodeType } from "../../../protocol/codemap"
import { fileKind } from "../../../toolchains/file-kinds"
import { byPlace, type CodeGraph } from "./graph"

export const ownNameOf = ({ name, type }: CodeEntity) =>
  type === "module" ? name.replace(/\.\w+$/, "") : name.slice(name.lastIndexOf(".") + 1)

/** A query of these lengths may have a first and a second typing error. */
const TYPO_FROM_LENGTH = [4, 6]

const plain = (text: string) => text.toLowerCase().replace(/[\s_-]+/g, "")

/** Best first: the name itself, its beginning, a part of it, words of its path or comment, and last a typing error. */
export function findEntities(graph: CodeGraph, query: string, type: CodeType | undefined, limit: number): CodeEntity[] {
  const asked = query.trim().replaceAll("\\", "/")
  if (!asked) throw new ParallaxError("The query is blank. Give a name, or a part of one.", "INVALID_INPUT")
  const sought = plain(asked) || asked
  const words = asked.toLowerCase().split(/\s+/)
  const typos = TYPO_FROM_LENGTH.filter((length) => sought.length >= length).length

  function rankOf(entity: CodeEntity) {
    const own = ownNameOf(entity)
    if ([own, entity.name, entity.id].includes(asked)) return 0
    const name = plain(own)
    if (name === sought) return 1
    if (name.startsWith(sought)) return 2
    if (plain(entity.name).includes(sought)) return name.includes(sought) ? 3 : 4
    const about = (entity.type === "module" ? entity.file : `${entity.name} ${entity.doc}`).toLowerCase()
    if (words.every((word) => about.includes(word))) return 5
    return Math.abs(name.length - sought.length) <= typos && distance(name, sought) <= typos ? 6 : null
  }

  const hits = [...graph.entities.values()].flatMap((entity) => {
    const rank = type && entity.type !== type ? null : rankOf(entity)
    return rank === null ? [] : { entity, rank }
  })
  const withoutTypos = hits.filter(({ rank }) => rank < 6)
  const penalty = ({ type, file }: CodeEntity) => Number(type === "module") + 2 * Number(fileKind(file) === "test")
  return (withoutTypos.length > 0 ? withoutTypos : hits)
    .map(({ entity, rank }) => ({ entity, order: rank * 4 + penalty(entity) }))
    .sort((a, b) => a.order - b.order || a.entity.name.length - b.entity.name.length || byPlace(a.entity, b.entity))
    .slice(0, limit)
    .map(({ entity }) => entity)
}

/** By its id, its path, or a name that only it has. A path is taken from `folder` first, and then from the root. */
export function entityCalled(graph: CodeGraph, asked: string, root: string, folder = root): CodeEntity {
  const name = asked.trim().replaceAll("\\", "/")
  const exact = graph.entities.get(within(root, resolve(folder, name)) ?? name) ?? graph.entities.get(name)
  if (exact) return exact
  const all = [...graph.entities.values()]
  const tests: ((entity: CodeEntity) => boolean)[] = [
    (entity) => entity.name === name,
    (entity) => entity.type !== "module" && ownNameOf(entity) === name,
    (entity) => entity.type === "module" && (entity.file.endsWith(`/${name}`) || ownNameOf(entity) === name),
  ]
  const named = tests.map((test) => all.filter(test).sort(byPlace)).find((found) => found.length > 0) ?? []
  const [first] = named
  if (first && named.every((one) => one.file === first.file && one.name === first.name)) return first
  const ids = (first ? named : findEntities(graph, name, undefined, 3)).map(({ id }) => id)
  throw new ParallaxError(
    first
      ? `${asked} names ${named.length} things. Give one of these ids: ${some(ids, 10)}.`
      : `The code map has no ${asked}. ${ids.length > 0 ? `Nearest: ${some(ids)}.` : "It holds the TypeScript, JavaScript and Python files that git does not ignore."}`,
    "INVALID_INPUT",
  )
}
