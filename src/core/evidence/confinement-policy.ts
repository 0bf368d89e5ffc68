import { once } from "es-toolkit"
import { type Confinement, findConfinement } from "../../base/confinement"
import type { Check } from "../../protocol/checks"
import { ALLOW_UNCONFINED } from "../../protocol/confinement"
import type { EvidenceContext } from "./types"

/** A run has a confinement, or leave to go without one, or is not made. */
type Terms = { confinement: Confinement | null } | { withheld: string }

/** Decides on what terms the extra runs for one change happen. Consent never lifts a confinement that works. */
export class ConfinementPolicy {
  /** Why some question could be answered only by an unconfined run, and what else would help. */
  need: { cause: string; remedy: string | null } | null = null
  /** The ids of the checks that do worse confined than in the user's tree. */
  private readonly worseConfined = new Set<string>()
  private readonly unconfined = new Set<string>()
  private readonly means = once(() => findConfinement(this.context.env))
  /** Null while nobody has answered. */
  readonly consent = once(async () => (await this.context.mayRunUnconfined?.()) ?? null)

  constructor(private readonly context: EvidenceContext) {}

  async termsFor(check: Check): Promise<Terms> {
    if (this.unconfined.has(check.id)) return { confinement: null }
    const { confinement, obstacle } = await this.means()
    if (confinement || (await this.consent())) return { confinement }
    this.need = obstacle
    const standing = (await this.consent()) === null ? "need a person's consent" : "were refused for this project"
    return { withheld: `Unconfined runs ${standing}, and ${obstacle.cause}.` }
  }

  async isConfined(check: Check) {
    const terms = await this.termsFor(check)
    return "confinement" in terms && terms.confinement !== null
  }

  needsUnconfined(check: Check) {
    return this.worseConfined.has(check.id)
  }

  noteNeedsUnconfined(check: Check, cause: string) {
    this.worseConfined.add(check.id)
    this.need ??= { cause, remedy: null }
  }

  /** With consent, lets the checks that need it run unconfined from now on. False when that changes nothing. */
  async allowUnconfined() {
    if (this.worseConfined.size === 0 || !(await this.consent())) return false
    for (const id of this.worseConfined) this.unconfined.add(id)
    this.worseConfined.clear()
    this.need = null
    return true
  }

  /** What stands in the way of an answer, and the way out. Null when nothing does. */
  explain() {
    if (!this.need) return null
    const { cause, remedy } = this.need
    return [
      `Old code and original tests run only confined, that is, unable to change your files or reach a service. But ${cause}.`,
      remedy,
      `A person can let them run unconfined with ${ALLOW_UNCONFINED}; they could then empty a database or call a live service.`,
    ]
      .filter(Boolean)
      .join(" ")
  }
}
