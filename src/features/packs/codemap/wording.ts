import { capped, count, titled } from "../../../base/words"
import { type CodeEntity, type IndexReport, type Neighbourhood, RELATIONS } from "../../../protocol/codemap"
import { asLine } from "../lines"

const LINE_BYTES = 500

const placeOf = ({ id, type, line }: CodeEntity) => (type === "module" ? id : `${id} (${type}, line ${line})`)

export const entityLine = (entity: CodeEntity) =>
  asLine([placeOf(entity), entity.signature].filter(Boolean).join(": "), LINE_BYTES)

const section = (title: string, lines: string[], most: number) =>
  titled(
    title,
    capped(lines, most).map((line) => asLine(line, LINE_BYTES)),
  )

export const indexSummary = ({ files, symbols, indexed, removed }: IndexReport) =>
  `${count(files, "file")} and ${count(symbols, "symbol")} are mapped. Parsed ${count(indexed, "file")}, forgot ${removed}.`

/** `most` limits each list. */
export function describeIndex(report: IndexReport, most = Infinity) {
  const problems = report.problems.map(({ file, cause }) => `${file} ${cause}`)
  return [indexSummary(report), ...section("Not fully mapped", problems, most)].join("\n")
}

export function describeNeighbours({ entity, neighbours, external }: Neighbourhood, most = Infinity) {
  const sections = RELATIONS.flatMap((relation) => {
    const lines = neighbours
      .filter((one) => one.relation === relation)
      .map((one) => placeOf(one) + (one.depth > 1 ? `, through ${one.of}` : ""))
    return section(relation, lines, most)
  })
  const all = [...sections, ...section("imports from outside the project", external, most)]
  return [entityLine(entity), ...(all.length > 0 ? all : ["No neighbours."])].join("\n")
}
