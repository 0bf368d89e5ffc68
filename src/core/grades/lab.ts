/** The instrumented copy, in which tests run with one break or none. */
import { readFile, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { uniq } from "es-toolkit"
import { type Check, type CheckRun, commandLine } from "../../protocol/checks"
import { fromToolchains } from "../../toolchains"
import type { GradedCopy, Grading, Harness, TestCommands } from "../../toolchains/grading"
import { projectOf } from "../../toolchains/project"
import { readText } from "../../toolchains/shared/packages"
import type { ProjectFiles } from "../../toolchains/toolchain"
import type { OpenCopy } from "../evidence/scratch/copy"
import { instrument, type Instrumented } from "./instrument"
import type { TargetFile } from "./targets"

/** A break that takes effect this often has made a loop endless, and could fill the memory before its time is up. */
const MOST_FIRINGS = 20_000_000

/** That a test came to a probe or a switch. The key is empty where the test is not known. */
export interface Hit {
  id: number
  key: string
}

export interface Observed {
  /** The last command's. */
  run: CheckRun
  /** In the order in which they came. */
  hits: Hit[]
  isEndless: boolean
}

export interface Suite extends TestCommands {
  check: Check
  grading?: Grading
}

const RECIPES = fromToolchains(({ definition }) => definition?.recipes)

async function recipesOf(check: Check, files: ProjectFiles) {
  const names = RECIPES.flatMap((recipes) => recipes.readBy(commandLine(check)))
  return (await Promise.all(names.map((name) => readText(files, check.dir, name)))).join("\n")
}

export class Lab {
  written: Instrumented[] = []
  private readonly views = new Map<Grading, GradedCopy>()

  private constructor(
    readonly copy: OpenCopy,
    private readonly harness: Harness,
    private readonly targetFiles: TargetFile[],
  ) {}

  static async in(copy: OpenCopy, targetFiles: TargetFile[], files: ProjectFiles) {
    const folder = await copy.ready.ownFolder("grading")
    const harness = { folder, hits: join(folder, "hits"), chosen: join(folder, "chosen"), mostFirings: MOST_FIRINGS }
    const lab = new Lab(copy, harness, targetFiles)
    await lab.writeSources()
    for (const grading of uniq(targetFiles.map((file) => file.grading))) {
      const instrumented = targetFiles.filter((file) => file.grading === grading).map(({ path }) => path)
      const view = { ...copy.ready, harness, files: projectOf(files), instrumented }
      lab.views.set(grading, view)
      Object.assign(copy.ready.env, await grading.prepare?.(view))
    }
    return lab
  }

  async writeSources() {
    this.written = this.targetFiles.map((file) => instrument(file, this.harness))
    for (const { file, text } of this.written) await writeFile(join(this.copy.ready.path, file.path), text)
  }

  async suiteOf(check: Check): Promise<Suite> {
    for (const [grading, view] of this.views) {
      const commands = await grading.commandsFor(check, view, await recipesOf(check, view.files))
      if (commands) return { ...commands, check, grading }
    }
    return { check, all: check }
  }

  /** Runs the commands until one does not pass. `chosen` is the id of a switch, or 0. */
  async observe([first, ...others]: [Check, ...Check[]], chosen: number, limits?: Parameters<OpenCopy["run"]>[1]) {
    await Promise.all([writeFile(this.harness.hits, ""), writeFile(this.harness.chosen, String(chosen))])
    let run = await this.copy.run(first, limits)
    for (const command of others) if (run.verdict === "pass") run = await this.copy.run(command, limits)
    const lines = (await readFile(this.harness.hits, "utf8")).split("\n")
    const hits = lines.flatMap((line) => {
      const [, id, key = ""] = /^(\d+)\t(.*)$/s.exec(line) ?? []
      return id ? { id: Number(id), key } : []
    })
    return { run, hits, isEndless: run.timedOut || lines.includes("endless") } satisfies Observed
  }
}
