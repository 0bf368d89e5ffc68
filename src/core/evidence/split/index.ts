/** Splits a change in two: the code, and the side that judges it. */
import { posix } from "node:path"
import { foldersOf, isWithin } from "../../../base/files/paths"
import { pathsOf } from "../../../base/lists"
import type { Check } from "../../../protocol/checks"
import type { Entry, FileEdit } from "../../../protocol/content"
import type { ProjectFiles } from "../../checks/discover"
import { fileKind, inTestFolder, isTestFile } from "../../../toolchains/file-kinds"
import { byFolder } from "../../../toolchains/shared/path-index"
import { treeFiles } from "../../checks/tree-files"
import type { SnapshotStore } from "../../snapshots/store"
import { storeText, textOf } from "../content"
import { additionMayReachOthers, onlyAddsTests } from "./added-tests"
import { type Definition, readDefinition } from "./definition"
import { forOldCode, isManifest, readManifest, valueAt, withOriginalCheck } from "./manifests"
import { hasOptOut, withoutNewOptOuts } from "../../../toolchains/shared/opt-outs"
import { examplesOf, runsDoctests, withPythonExamples } from "../../../toolchains/python/doctests"
import { rustTestModules, rustTests, withRustTests } from "../../../toolchains/rust/inline-tests"
import { withRustExamples } from "../../../toolchains/rust/doctests"

/** A changed file that is, or holds, a test or part of a check's definition. */
export interface Side extends FileEdit {
  role: "test" | "check"
  /** The file with its present code and its original tests or check settings. */
  original: Entry | null
  /** Nothing that was there was altered. */
  isAddition: boolean
  /** Its text shows new tests beside the old ones, and nothing else. That counts only where no run can tell. */
  onlyGainedTests?: boolean
  /** What was added can affect the tests of other files, unless the runner keeps files apart. */
  mayReachOthers?: boolean
}

export interface Split {
  edits: FileEdit[]
  sides: Side[]
  /** Laid over the present content, this gives the old code under the new tests. */
  oldCode: Map<string, Entry | null>
  definition: Definition
}

/** These say what is installed, and a scratch copy links what is installed now. */
export const DEPENDENCY_LIST =
  /(^|\/)([^/]*\.lockb?|[^/]*lock\.(json|yaml)|npm-shrinkwrap\.json|(requirements|constraints)[^/]*\.(txt|in)|Pipfile|go\.(mod|sum)|setup\.py|libs\.versions\.toml)$/
const SHADOWS_RUNNER =
  /^(src\/)?(_?pytest|pluggy|unittest|doctest|compileall|mypy|coverage|(site|user)customize)(\.py$|\/)/
const RUNNER_SETTINGS =
  /(^|\/)(\.mocharc[^/]*|\.?pytest\.(ini|toml)|tox\.ini|\.npmrc|\.yarnrc[^/]*|\.cargo\/config(\.toml)?|[tj]sconfig[^/]*\.json|\.mvn\/[^/]+\.config|[^/]+\.(dist|egg)-info\/entry_points\.txt)$/

/** Folders that are new and hold a package of their own. No original check or test is in them. */
async function newPackages(store: SnapshotStore, edits: FileEdit[], before: ProjectFiles) {
  const existing = foldersOf([...byFolder(before.paths).values()].flatMap((files) => files.slice(0, 1)))
  const dirs: string[] = []
  for (const { path, after } of edits) {
    if (existing.has(posix.dirname(path)) || inTestFolder(path)) continue
    const name = posix.basename(path)
    const runsItsOwnTests =
      name === "package.json"
        ? valueAt(readManifest(path, await textOf(store, after)), "scripts.test")
        : /^(Cargo\.toml|go\.mod|pom\.xml|build\.gradle(\.kts)?|.*\.csproj)$/.test(name)
    if (runsItsOwnTests) dirs.push(posix.dirname(path))
  }
  return dirs
}

/** Whether a Rust file, or a folder around it, is pulled in by `#[cfg(test)] mod name;`. */
async function isRustTestModule(path: string, files: ProjectFiles) {
  for (let module = path.replace(/(\/mod)?\.rs$/, ""); module.includes("/"); module = posix.dirname(module)) {
    const dir = posix.dirname(module)
    for (const parent of [`${dir}.rs`, `${dir}/mod.rs`, `${dir}/lib.rs`, `${dir}/main.rs`]) {
      const text = (await files.read(parent)) ?? ""
      if (text.includes("cfg(") && rustTestModules(text).includes(posix.basename(module))) return true
    }
  }
  return /^#!\[cfg\(test\)\]/m.test((await files.read(path)) ?? "")
}

const testNames = (text: string) => rustTests(text).flatMap((item) => item.match(/\bfn \w+/g) ?? [])

/** The earlier text of an added Rust file: that of a removed file with some of the same tests. */
async function movedFrom(store: SnapshotStore, text: string, edits: FileEdit[]) {
  const names = testNames(text)
  for (const edit of edits.filter(
    (edit) => edit.path.endsWith(".rs") && !edit.after && fileKind(edit.path) !== "test",
  )) {
    const earlier = await textOf(store, edit.before)
    if (testNames(earlier).some((name) => names.includes(name))) return earlier
  }
  return ""
}

class Splitter {
  readonly sides: Side[] = []
  readonly oldCode = new Map<string, Entry | null>()

  constructor(
    private readonly store: SnapshotStore,
    private readonly edits: FileEdit[],
    private readonly isCalled: Definition["isCalled"],
    private readonly runsDoctests: () => Promise<boolean>,
  ) {}

  whole(edit: FileEdit, role: Side["role"]) {
    this.sides.push({ ...edit, role, original: edit.before, isAddition: !edit.before })
  }

  async test(edit: FileEdit) {
    const { path, before, after } = edit
    if (!after || (before && !isTestFile(path))) return this.whole(edit, "test")
    const [had, has] = [await textOf(this.store, before), await textOf(this.store, after)]
    const onlyGainedTests = before !== null && onlyAddsTests(had, has, path)
    const mayReachOthers = additionMayReachOthers(had, has, path)
    this.sides.push({ ...edit, role: "test", original: before, isAddition: !before, onlyGainedTests, mayReachOthers })
  }

  async manifest(edit: FileEdit) {
    if (!edit.after) return this.whole(edit, "check")
    const [before, after] = [await textOf(this.store, edit.before), await textOf(this.store, edit.after)]
    const restored = withOriginalCheck(edit.path, before, after, this.isCalled)
    if (restored !== null) {
      const original = restored.trim() ? await storeText(this.store, restored, edit.after) : edit.before
      this.sides.push({ ...edit, role: "check", original, isAddition: !edit.before })
    }
    if (!edit.before) return
    const old = forOldCode(edit.path, before, after)
    if (old !== after) this.oldCode.set(edit.path, await storeText(this.store, old, edit.after))
  }

  /** Code and documents can hold doctests, and comments that turn a checker off. */
  async code(edit: FileEdit) {
    const { path } = edit
    this.oldCode.set(path, edit.before)
    if (!edit.after || !/\.(py|[cm]?[jt]sx?|md|rst|txt)$/.test(path)) return
    const after = await textOf(this.store, edit.after)
    if (!after.includes(">>>") && !hasOptOut(after)) return
    const before = await textOf(this.store, edit.before)
    if (fileKind(path) !== "source") {
      const kept = examplesOf(after)
      const isAltered = examplesOf(before).some((example) => !kept.includes(example))
      if (isAltered && (await this.runsDoctests())) this.whole(edit, "test")
      return
    }
    const withExamples = path.endsWith(".py") ? withPythonExamples(after, before) : after
    const tested = withExamples !== after && (await this.runsDoctests()) ? withExamples : after
    const restored = withoutNewOptOuts(tested, before)
    if (restored === after) return
    const original = await storeText(this.store, restored, edit.after)
    this.sides.push({ ...edit, role: restored === tested ? "test" : "check", original, isAddition: false })
  }

  async rust(edit: FileEdit) {
    this.oldCode.set(edit.path, edit.before)
    if (!edit.after) return
    const after = await textOf(this.store, edit.after)
    const before = edit.before ? await textOf(this.store, edit.before) : await movedFrom(this.store, after, this.edits)
    const [had, has] = [rustTests(before), rustTests(after)]
    const withExamples = withRustExamples(after, before)
    if (had.join("\n") === has.join("\n") && withExamples === after) return
    const original = await storeText(this.store, withRustTests(withExamples, before), edit.after)
    // An item behind cfg(test) that is not itself a test can stand in for the real thing.
    const isHarmless = (item: string) =>
      had.includes(item) || /^[^{]*\b(mod|use)\s|^[^{]*test\]\s*(#.*\r?\n\s*)*(#.*)?(async )?fn/.test(item)
    const isAddition = withExamples === after && had.every((item) => has.includes(item)) && has.every(isHarmless)
    this.sides.push({ ...edit, role: "test", original, isAddition })
    if (edit.before) this.oldCode.set(edit.path, await storeText(this.store, withRustTests(before, after), edit.before))
  }
}

/** `checks` are those of the content `from`; `rivals` are those of `to`, which may have taken their place. */
export async function splitChange(
  store: SnapshotStore,
  from: string,
  to: string,
  checks: Check[],
  rivals: Check[] = [],
): Promise<Split> {
  const edits = await store.diff(from, to)
  const [before, after] = [await treeFiles(store, from), await treeFiles(store, to)]
  const paths = pathsOf(edits)
  const definition = await readDefinition(before, checks, paths)
  const packages = await newPackages(store, edits, before)
  const isCalled = (script: string) => definition.isCalled(script) || rivals.some(({ args }) => args.includes(script))
  let doctests: Promise<boolean> | undefined
  const splitter = new Splitter(store, edits, isCalled, () => (doctests ??= runsDoctests(before, definition.text)))
  const shadows = (path: string) => checks.some((check) => SHADOWS_RUNNER.test(posix.relative(check.dir, path)))

  for (const edit of edits) {
    const { path } = edit
    const isRust = path.endsWith(".rs")
    const isTest = fileKind(path) === "test"
    const isSetting = fileKind(path) === "check" || RUNNER_SETTINGS.test(path) || definition.tooling.has(path)
    if (packages.some((dir) => isWithin(dir, path)) && !path.endsWith(".py")) {
      if (!isTest && !isSetting && !isManifest(path)) splitter.oldCode.set(path, null)
    } else if (isManifest(path) && !isTest) await splitter.manifest(edit)
    else if (isTest) await splitter.test(edit)
    else if (DEPENDENCY_LIST.test(path)) continue
    else if (isSetting || (!edit.before && shadows(path))) splitter.whole(edit, "check")
    else if (isRust && (await isRustTestModule(path, edit.before ? before : after))) splitter.whole(edit, "test")
    else if (isRust) await splitter.rust(edit)
    else await splitter.code(edit)
  }
  return { edits, sides: splitter.sides, oldCode: splitter.oldCode, definition }
}
