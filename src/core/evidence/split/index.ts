/** Splits a change in two: the code, and the tests and settings that judge it. */
import { posix } from "node:path"
import { foldersOf, isWithin } from "../../../base/files/paths"
import { pathsOf } from "../../../base/lists"
import type { Check } from "../../../protocol/checks"
import type { Entry, FileEdit } from "../../../protocol/content"
import { fromToolchains, manifestOf, patternOf, TOOLCHAINS } from "../../../toolchains"
import { fileKind, inTestFolder, isLoadedAnywhere, isTestFile, listsDependencies } from "../../../toolchains/file-kinds"
import { projectOf } from "../../../toolchains/project"
import { byFolder } from "../../../toolchains/shared/path-index"
import type { SourceEdit } from "../../../toolchains/test-code"
import type { Manifest, ProjectFiles } from "../../../toolchains/toolchain"
import { filesThatNamed } from "../../checks/ci/dropped"
import { treeFiles } from "../../checks/tree-files"
import type { SnapshotStore } from "../../snapshots/store"
import { storeText, textOf } from "../content"
import { dataOfTests } from "./test-data"
import { additionMayReachOthers } from "./reach"
import { type Definition, readDefinition } from "./definition"

/** A changed file that is, or holds, a test or part of a check's definition. */
export interface TestEdit extends FileEdit {
  role: "test" | "check"
  /** The file with its present code and its original tests or check settings. */
  original: Entry | null
  /** Nothing that was there was altered. */
  isAddition: boolean
  /** What was added can affect the tests of other files, unless the runner keeps files apart. */
  mayReachOthers?: boolean
}

export interface Split {
  edits: FileEdit[]
  testEdits: TestEdit[]
  /** Laid over the present content, this gives the old code under the new tests. */
  oldCode: Map<string, Entry | null>
  definition: Definition
}

const SHADOWS_RUNNER = patternOf(({ definition }) => definition?.shadowsRunner)
const RUNNER_SETTINGS = patternOf(({ definition }) => definition?.settings)
const WITHIN_SOURCE = fromToolchains(({ tests }) => tests?.withinSource)

/** Folders that are new and hold a package of their own. No original check or test is in them. */
async function newPackages(store: SnapshotStore, edits: FileEdit[], before: ProjectFiles) {
  const existing = foldersOf([...byFolder(before.paths).values()].flatMap((files) => files.slice(0, 1)))
  const dirs: string[] = []
  for (const { path, after } of edits) {
    if (existing.has(posix.dirname(path)) || inTestFolder(path)) continue
    if (manifestOf(path)?.startsPackage?.(await textOf(store, after))) dirs.push(posix.dirname(path))
  }
  return dirs
}

async function isTestModule(path: string, files: ProjectFiles) {
  for (const { tests } of TOOLCHAINS) if (await tests?.isTestModule?.(path, files)) return true
  return false
}

class Splitter {
  readonly testEdits: TestEdit[] = []
  readonly oldCode = new Map<string, Entry | null>()

  constructor(
    private readonly store: SnapshotStore,
    private readonly edits: FileEdit[],
    private readonly isCalled: Definition["isCalled"],
    private readonly context: Pick<SourceEdit, "baseline" | "commands">,
  ) {}

  whole(edit: FileEdit, role: TestEdit["role"]) {
    this.testEdits.push({ ...edit, role, original: edit.before, isAddition: !edit.before })
  }

  async test(edit: FileEdit) {
    const { path, before, after } = edit
    if (!after || (before && !isTestFile(path))) return this.whole(edit, "test")
    const [had, has] = [await textOf(this.store, before), await textOf(this.store, after)]
    const mayReachOthers = additionMayReachOthers(had, has, path)
    this.testEdits.push({
      ...edit,
      role: "test",
      original: before,
      isAddition: !before,
      mayReachOthers,
    })
  }

  async manifest(edit: FileEdit, manifest: Manifest) {
    if (!edit.after) return this.whole(edit, "check")
    const [before, after] = [await textOf(this.store, edit.before), await textOf(this.store, edit.after)]
    const restored = manifest.restoreCheck?.(before, after, this.isCalled, edit.path) ?? null
    if (restored !== null) {
      const original = restored.trim() ? await storeText(this.store, restored, edit.after) : edit.before
      this.testEdits.push({ ...edit, role: "check", original, isAddition: !edit.before })
    }
    if (!edit.before) return
    const old = manifest.forOldCode?.(before, after, edit.path) ?? after
    if (old !== after) this.oldCode.set(edit.path, await storeText(this.store, old, edit.after))
  }

  private removedLike(path: string) {
    const isAlike = (other: string) => posix.extname(other) === posix.extname(path) && fileKind(other) !== "test"
    const removed = this.edits.filter((edit) => !edit.after && isAlike(edit.path))
    return Promise.all(removed.map((edit) => textOf(this.store, edit.before)))
  }

  /** Code and documents can hold tests, and comments that turn a checker off. */
  async code(edit: FileEdit) {
    const { path, before, after } = edit
    this.oldCode.set(path, before)
    const within = WITHIN_SOURCE.find(({ files }) => files.test(path))
    if (!after || !within || fileKind(path) === "output") return
    const split = await within.split({
      ...this.context,
      path,
      after: await textOf(this.store, after),
      before: async () => before && textOf(this.store, before),
      removed: () => this.removedLike(path),
    })
    if (!split) return
    const original = await storeText(this.store, split.original, after)
    this.testEdits.push({ ...edit, role: split.role, original, isAddition: split.isAddition })
    if (before && split.oldCode !== undefined)
      this.oldCode.set(path, await storeText(this.store, split.oldCode, before))
  }
}

/** `checks` are those of the content `from`; `presentChecks` are those of `to`, which may have taken their place. */
export async function splitChange(
  store: SnapshotStore,
  from: string,
  to: string,
  checks: Check[],
  presentChecks: Check[] = [],
): Promise<Split> {
  const edits = await store.diff(from, to)
  const [before, after] = [await treeFiles(store, from), await treeFiles(store, to)]
  const paths = pathsOf(edits)
  const definition = await readDefinition(before, checks, paths)
  const packages = await newPackages(store, edits, before)
  const isCalled = (script: string) =>
    definition.isCalled(script) || presentChecks.some(({ args }) => args.includes(script))
  const splitter = new Splitter(store, edits, isCalled, { baseline: projectOf(before), commands: definition.text })
  const shadows = (path: string) => checks.some((check) => SHADOWS_RUNNER.test(posix.relative(check.dir, path)))
  const testData = await dataOfTests(before, pathsOf(edits.filter((edit) => edit.before)))
  const workflows = filesThatNamed(checks, presentChecks)

  for (const edit of edits) {
    const { path } = edit
    const manifest = manifestOf(path)
    const isTest = fileKind(path) === "test" || testData.includes(path)
    const isSetting =
      fileKind(path) === "check" || RUNNER_SETTINGS.test(path) || definition.tooling.has(path) || workflows.has(path)
    if (packages.some((dir) => isWithin(dir, path)) && !isLoadedAnywhere(path)) {
      if (!isTest && !isSetting && !manifest?.restoreCheck) splitter.oldCode.set(path, null)
    } else if (manifest?.restoreCheck && !isTest) await splitter.manifest(edit, manifest)
    else if (isTest) await splitter.test(edit)
    // A scratch copy links what is installed now.
    else if (listsDependencies(path)) continue
    else if (isSetting || (!edit.before && shadows(path))) splitter.whole(edit, "check")
    else if (await isTestModule(path, edit.before ? before : after)) splitter.whole(edit, "test")
    else await splitter.code(edit)
  }
  return { edits, testEdits: splitter.testEdits, oldCode: splitter.oldCode, definition }
}
