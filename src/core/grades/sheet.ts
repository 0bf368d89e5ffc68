/** The lines of one grading, and what is known of each so far. */
import { sortBy } from "es-toolkit"
import type { GradedLine, GradedLines } from "../../protocol/grades"
import { languageOf } from "../../toolchains/file-kinds"
import type { ProjectFiles } from "../../toolchains/toolchain"
import type { ChangedSource } from "./changed-lines"
import { findTargets, type OtherFile, type TargetFile } from "./targets"
import type { Result } from "./trials"

const NOT_YET: Result = { grade: "unmeasured", reason: "Grading has not come to this line." }
/** Without a syntax tree, this is all that can be told to hold no statement. */
const NO_CODE =
  /^\s*((\/[/*]|#|\*[\s/]|--\s|(import|using|use|require|package|namespace)\b).*|[\s{}()[\];,*]*|end|else|<\?\w+)\s*$/

interface Place {
  path: string
  line: number
}

const keyOf = ({ path, line }: Place) => `${line} ${path}`

export class Sheet {
  /** Null for a line that has turned out to need no grade. */
  private readonly results = new Map<string, Result | null>()
  private readonly places: (Place & { isEarlier: boolean })[] = []
  private readonly doubts = new Map<string, string>()
  private readonly reused = new Set<string>()

  private constructor(
    private readonly files: TargetFile[],
    readonly others: OtherFile[],
  ) {
    for (const { targets } of files) this.places.push(...targets)
    for (const { path, text, lines, reason } of others) {
      const texts = text.split("\n")
      for (const { line, isEarlier } of lines.filter(({ line }) => !NO_CODE.test(texts[line - 1] ?? ""))) {
        this.places.push({ path, line, isEarlier })
        this.set(
          { path, line },
          { grade: "unmeasured", reason: reason ?? `Parallax cannot grade ${languageOf(path)}.` },
        )
      }
    }
  }

  static async of(sources: ChangedSource[], project: ProjectFiles) {
    const { files, others } = await findTargets(sources, project)
    return new Sheet(files, others)
  }

  /** Takes over grades that still hold. Their lines are not graded again. */
  reuse(lines: GradedLine[]) {
    for (const { path, line, ...result } of lines) {
      this.set({ path, line }, result)
      this.reused.add(keyOf({ path, line }))
    }
  }

  /** The files with lines that are still to be graded, with only those lines. */
  openFiles(): TargetFile[] {
    return this.files
      .map((file) => ({ ...file, targets: file.targets.filter((target) => !this.reused.has(keyOf(target))) }))
      .filter(({ targets }) => targets.length > 0)
  }

  /** The same for the files that cannot take probes. */
  openOthers(): OtherFile[] {
    const open = new Set(this.places.map(keyOf).filter((key) => !this.reused.has(key)))
    return this.others
      .map(({ path, lines, ...rest }) => ({
        ...rest,
        path,
        lines: lines.filter(({ line }) => open.has(keyOf({ path, line }))),
      }))
      .filter(({ lines }) => lines.length > 0)
  }

  set(place: Place, result: Result | null) {
    this.results.set(keyOf(place), result)
  }

  /** Whatever the tests that ran say of this line, it is not known to lack a test. */
  doubt(place: Place, reason: string) {
    this.doubts.set(keyOf(place), reason)
  }

  private resultAt(place: Place) {
    const [result, reason] = [this.results.get(keyOf(place)), this.doubts.get(keyOf(place))]
    const lacksTest = result?.grade === "untested" || result?.grade === "weak"
    return lacksTest && reason ? { grade: "unmeasured" as const, runs: result.runs || undefined, reason } : result
  }

  /** For every line that has no result yet. */
  setOpen(result: Result) {
    for (const place of this.places) if (!this.results.has(keyOf(place))) this.set(place, result)
  }

  lines(): Pick<GradedLines, "lines" | "earlier"> {
    const graded = (wantsEarlier: boolean) =>
      sortBy(this.places, ["path", "line"]).flatMap(({ path, line, isEarlier }) => {
        const result = this.resultAt({ path, line })
        return isEarlier === wantsEarlier && result !== null ? { path, line, ...(result ?? NOT_YET) } : []
      })
    return { lines: graded(false), earlier: graded(true) }
  }
}
