/** Lets a toolchain say how a check is started, and gives that one run a private folder for its reports. */
import { mkdir, mkdtemp, readdir, readFile, realpath, rm } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"
import type { SearchPlace } from "../../base/process/programs"
import type { Check } from "../../protocol/checks"
import { fromToolchains } from "../../toolchains"
import { Tally } from "../../toolchains/shared/tally"
import type { Launch } from "../../toolchains/running"
import { type Reading, readJUnit, type Where } from "./reports"
import { placeAt } from "./reports/place"

const LAUNCHING = fromToolchains(({ run }) => run?.launch)

export class Launched {
  private folder?: string
  private launch: Launch = {}

  /** The commands to run in turn. The check's own is the last. */
  async commandsFor(check: Check, place: SearchPlace): Promise<Check[]> {
    const launching = LAUNCHING.find((one) => one.handles(check))
    if (!launching) return [check]
    // A confined run can write only to the temporary folder that its environment names.
    const folder = await mkdtemp(join(await realpath(place.env.TMPDIR ?? tmpdir()), "parallax-run-"))
    this.folder = folder
    const reports = join(folder, "reports")
    await mkdir(reports)
    this.launch = await launching.plan(check, { ...place, folder, reports })
    const { steps = [], args = check.args } = this.launch
    return [...steps.map((step) => ({ ...check, ...step })), { ...check, args }]
  }

  /** What the reports say, or null when the run was to write none. */
  async read(where: Where, hideSecrets: (text: string) => string, exitedWithZero: boolean): Promise<Reading | null> {
    if (!this.folder) return null
    const entries = await readdir(join(this.folder, "reports"), { withFileTypes: true, recursive: true }).catch(
      () => [],
    )
    const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name))
    const texts: string[] = []
    // One that cannot be read counts as empty, which no reader takes for a finished run.
    for (const path of paths.sort()) texts.push(hideSecrets(await readFile(path, "utf8").catch(() => "")))
    if (!this.launch.read) return readJUnit(texts, where, exitedWithZero)
    const place = placeAt(where)
    const tally = new Tally(place)
    this.launch.read(texts, tally, place)
    return tally.result()
  }

  async remove() {
    if (this.folder) await rm(this.folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {})
  }
}
