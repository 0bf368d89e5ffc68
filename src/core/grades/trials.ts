/** Breaks lines one at a time. `tested` takes the same failure twice over, and then a run without the break that passes. */
import { uniq, uniqBy } from "es-toolkit"
import { groupBy } from "../../base/lists"
import type { GradedLine } from "../../protocol/grades"
import { mayHaveInlineTests } from "../../toolchains/file-kinds"
import type { ProjectFiles } from "../../toolchains/toolchain"
import { failedIn, namedFailures, unmatched } from "../evidence/names"
import {
  type Attempt,
  namesFor,
  type Noticed,
  outcomeOf,
  runSelection,
  type Selection,
  selectionFor,
  widened,
} from "./attempt"
import type { Lab } from "./lab"
import type { Reach } from "./reach"
import type { Switch, Target } from "./targets"

const TESTS_NAMED = 3
/** A test that draws on chance or the clock could fail twice by luck, so it has to repeat itself this often. */
const ROUNDS_AGAINST_CHANCE = 5
const CHANCE =
  /random|\brand\b|urandom|Date\.now|hrtime|performance\.now|\btime\.(time|Now)|nanoTime|TimeMillis|SystemTime/i

const REASONS = {
  endless: "The break made the tests run without end.",
  missed: "The tests do not come to this line every time.",
  unclear: "With the break, the run failed, but in no test that passes without it.",
  flaky: "The test that noticed the break is flaky.",
}

export type Result = Omit<GradedLine, "path" | "line">

/** A failure that still needs its control run. */
interface Claim {
  target: Target
  switch: Switch
  selection: Selection
  noticed: Noticed
  rounds: number
}

const unmeasured = (reason: string): Result => ({ grade: "unmeasured", runs: true, reason })
const idOf = ({ reach, keys, withNeighbours }: Selection) =>
  JSON.stringify([reach.suite.check.id, keys, withNeighbours])
const namesOf = ({ failed }: Noticed) => failed.map(({ name }) => name)

export class Trials {
  private readonly found = new Map<Target, Result>()
  private readonly flaky = new Set<string>()
  private claims: Claim[] = []
  /** Lines whose tests did not work apart from the others, so that all run for them. */
  private readonly needsAll = new Set<Target>()

  constructor(
    private readonly lab: Lab,
    private readonly reaches: Reach[],
    private readonly files: ProjectFiles,
  ) {}

  /** A test that proves flaky later takes back what it earned before. */
  resultOf(target: Target): Result | undefined {
    const result = this.found.get(target)
    const isLuck = result?.grade === "tested" && result.tests?.some((name) => this.flaky.has(name))
    return isLuck ? unmeasured(REASONS.flaky) : result
  }

  /** Leaves a failure for `confirm`. Throws when `signal` aborts. */
  async try(target: Target, signal?: AbortSignal) {
    const isReached = (id: number) => this.reaches.some(({ hits }) => hits.has(id))
    // Part of the line never runs, so no test could notice a break there.
    const unreached = target.switches.find(({ id, probe }) => probe && !isReached(probe.id) && !isReached(id))
    let reason = "Parallax has no break for this line."
    for (const one of unreached ? [unreached] : target.switches) {
      const outcome = await this.tryBreak(target, one, signal)
      if (outcome === "noticed") return
      if (outcome === "survived") return void this.found.set(target, this.survival(target, one))
      reason = REASONS[outcome]
    }
    this.found.set(target, unmeasured(reason))
  }

  private survival(target: Target, { shown }: Switch): Result {
    const doubt = this.reaches.find((reach) => reach.doubt)?.doubt
    if (doubt) return unmeasured(doubt)
    const tests = this.reaches.flatMap((reach) => {
      const hits = [...target.probes, ...target.switches].flatMap(({ id }) => reach.hits.get(id) ?? [])
      return hits.flatMap(({ key }) => namesFor(key, reach))
    })
    return { grade: "weak", runs: true, break: shown, tests: uniq(tests).slice(0, TESTS_NAMED) }
  }

  private async attempt(one: Switch, selection: Selection, signal?: AbortSignal): Promise<Attempt> {
    return outcomeOf(await runSelection(this.lab, selection, one.id, signal), selection, one.id)
  }

  private async tryBreak(target: Target, one: Switch, signal?: AbortSignal): Promise<Attempt["kind"] | "flaky"> {
    let worst: Attempt["kind"] = "survived"
    for (const reach of this.reaches.filter(({ isControl }) => isControl)) {
      const reaching = selectionFor(reach, one.id)
      if (!reaching) continue
      let selection: Selection = this.needsAll.has(target) ? { reach, keys: null } : reaching
      let first = await this.attempt(one, selection, signal)
      const wide = first.kind === "survived" && (await widened(selection))
      if (wide) {
        selection = wide
        first = await this.attempt(one, selection, signal)
      }
      if (first.kind === "missed" && selection.keys) {
        selection = { reach, keys: null }
        first = await this.attempt(one, selection, signal)
      }
      if (first.kind === "noticed")
        return (await this.repeat(target, one, selection, first, signal)) ? "noticed" : "flaky"
      if (first.kind !== "survived") worst = first.kind
    }
    return worst
  }

  private async repeat(target: Target, one: Switch, wide: Selection, first: Noticed, signal?: AbortSignal) {
    const alone = this.needsAll.has(target) ? [] : first.suspects.map((key) => ({ ...wide, keys: [key] }))
    // Claims with one selection share their control run.
    const claimed = new Set(this.claims.map(({ selection }) => idOf(selection)))
    const narrow = alone.find((selection) => claimed.has(idOf(selection))) ?? alone[0] ?? wide
    const rounds = (await this.drawsOnChance(first, target)) ? ROUNDS_AGAINST_CHANCE : 1
    for (const [misses, selection] of uniqBy([narrow, wide], idOf).entries()) {
      let noticed: Noticed | null = first
      // After a miss the count begins again, or a test that fails every second time would do.
      for (let round = 0; round < rounds + misses && noticed; round++)
        noticed = this.sameFailure(noticed, await this.attempt(one, selection, signal))
      if (!noticed) continue
      this.claims.push({ target, switch: one, selection, noticed, rounds })
      return true
    }
    for (const name of namesOf(first)) this.flaky.add(name)
    return false
  }

  private sameFailure(first: Noticed, again: Attempt): Noticed | null {
    if (again.kind !== "noticed") return null
    if (first.failed.length === 0) return again.failed.length === 0 ? first : null
    const once = unmatched(first.failed, again.failed).missing
    const failed = first.failed.filter((test) => !once.includes(test) && !this.flaky.has(test.name))
    return failed.length > 0 ? { ...first, failed } : null
  }

  /** A test without a file may stand beside the code. */
  private async drawsOnChance({ failed }: Noticed, { path }: Target) {
    const paths = uniq(failed.flatMap(({ file }) => file ?? (mayHaveInlineTests(path) ? path : [])))
    const texts = await Promise.all(paths.map((path) => this.files.read(path)))
    return texts.some((text) => CHANCE.test(text ?? ""))
  }

  /**
   * Runs the control of each failure so far. It comes after the breaks, since one may have spoilt the copy.
   * Gives the lines that are to be tried once more.
   */
  async confirm(): Promise<Target[]> {
    const again: Target[] = []
    for (const claims of groupBy(this.claims.splice(0), ({ selection }) => idOf(selection)).values()) {
      const failing = await this.failingWithoutBreak(claims)
      for (const claim of claims) {
        const names = namesOf(claim.noticed)
        const holds = failing !== "all" && (names.length > 0 ? !names.some((name) => failing.has(name)) : !failing.size)
        if (holds) this.found.set(claim.target, this.held(claim))
        else if (claim.selection.keys) again.push(claim.target)
        else {
          for (const name of names) this.flaky.add(name)
          this.found.set(claim.target, unmeasured(REASONS.flaky))
        }
      }
    }
    for (const target of again) this.needsAll.add(target)
    return again
  }

  private async failingWithoutBreak(claims: Claim[]) {
    const failing = new Set<string>()
    const [claim] = claims.toSorted((a, b) => b.rounds - a.rounds)
    for (let round = 0; claim && round < claim.rounds; round++) {
      const { run } = await runSelection(this.lab, claim.selection, 0)
      if (run.verdict !== "pass" && !namedFailures(run)) return "all"
      for (const { name } of failedIn(run)) failing.add(name)
    }
    return failing
  }

  private held({ switch: { shown }, noticed, selection }: Claim): Result {
    const { failed, suspects } = noticed
    const tests = failed.length > 0 ? namesOf(noticed) : suspects.flatMap((key) => namesFor(key, selection.reach))
    return { grade: "tested", runs: true, break: shown, tests: tests.slice(0, TESTS_NAMED) }
  }
}
