/** Reads lcov and Cobertura reports. Pure. */
import { children, type Element, parseXml, textOf } from "../../toolchains/shared/junit-xml"

export interface Coverage {
  /** Folders from which the paths may start. */
  sources: string[]
  /** A path may come more than once. `lines` has only those that hold code. */
  files: { path: string; lines: { line: number; runs: boolean }[] }[]
}

const LCOV = /^(TN:.*\r?\n)*SF:/
const COBERTURA = /<coverage\b[^>]*\sline-rate=/

/** `opening` is the start of a file. */
export const isCoverageReport = (opening: string) => LCOV.test(opening) || COBERTURA.test(opening)

function readLcov(text: string): Coverage | null {
  const records = text.split(/^end_of_record\b/m)
  if (records.pop()?.trim()) return null
  const files = records.map((record) => ({
    path: /^SF:(.*)/m.exec(record)?.[1] ?? "",
    lines: [...record.matchAll(/^DA:(\d+),([^,\s]+)/gm)].map(([, line, hits]) => ({
      line: Number(line),
      runs: Number(hits) !== 0,
    })),
  }))
  return { sources: [], files }
}

const below = (element: Element, ...names: string[]) =>
  names.reduce((found, name) => found.flatMap((one) => children(one, name)), [element])

function readCobertura(text: string): Coverage | null {
  const document = parseXml(text)
  if (!document) return null
  const files = below(document, "coverage", "packages", "package", "classes", "class").map((one) => ({
    path: textOf(one, "@filename"),
    lines: below(one, "lines", "line").map((line) => ({
      line: Number(textOf(line, "@number")),
      runs: textOf(line, "@hits") !== "0",
    })),
  }))
  return { sources: below(document, "coverage", "sources", "source").map((one) => textOf(one, "#text")), files }
}

/** Null for a report that is cut off. */
export const readCoverage = (text: string) => (LCOV.test(text) ? readLcov(text) : readCobertura(text))
