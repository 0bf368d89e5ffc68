import type { Line } from "../../base/files/lines"
import type { PlanEvent } from "../../protocol/horizon"
import type { Autonomy } from "../../protocol/horizon-config"
import type { OldScore, OldTrace } from "../../protocol/imported"
import type { LedgerLine } from "../../protocol/receipts"

/** A line of the ledger that an earlier program wrote. It is never `sealed`, so it cannot count as a pass. */
export type OldLine = LedgerLine & { integrity: "history" | "damaged" }

/** What a workspace has from the programs before Parallax, in today's terms. The engine supplies it. */
export interface Imported {
  /** The files that old receipts come from. An agent must not add to them. */
  ledgers: string[]
  /** What the user must hear: the files that could not be imported. */
  notices(): Promise<string[]>
  /** Tells which unsealed lines of today's ledger are old receipts. */
  oldLineReader(): Promise<(line: Line) => Promise<OldLine | undefined>>
  /** The receipts that come before the ledger's first line, newest first. Their offsets are negative. */
  receipts(before?: number): AsyncIterable<OldLine> | OldLine[]
  /** Newest first. */
  traces(limit?: number): Promise<OldTrace[]>
  /** Newest first. */
  scores(): Promise<OldScore[]>
  /** The log that each plan would have had. One that nothing ties to this folder is not listed, and opens by its id. */
  plans(): Promise<{ events: PlanEvent[]; isListed: boolean }[]>
  /** The first events of a plan's own log, once someone acts on it. None, if `id` is no old plan's. */
  takeUp(id: string): Promise<PlanEvent[]>
  /** The old default for a new plan's autonomy, unless this config names one. */
  autonomy(config: string | null): Promise<Autonomy | undefined>
}

const none = () => Promise.resolve([])
const nothing = () => Promise.resolve(undefined)

export const NOTHING_IMPORTED: Imported = {
  ledgers: [],
  notices: none,
  oldLineReader: () => Promise.resolve(nothing),
  receipts: () => [],
  traces: none,
  scores: none,
  plans: none,
  takeUp: none,
  autonomy: nothing,
}
