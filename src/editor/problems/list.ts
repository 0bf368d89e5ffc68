import { sortBy } from "es-toolkit"
import type { ReceiptSummary } from "../../protocol/receipts"
import type { Status } from "../../protocol/status"
import { blockingIn } from "../findings"

export interface Problem {
  file: string
  /** Starts at 1. */
  line: number
  message: string
  severity: "error" | "warning"
  source: string
}

/** Those that the change brought come first. */
export function failuresIn({ failures, failing }: ReceiptSummary) {
  const all = failures.map((one) => ({ ...one, isOld: one.test !== undefined && !!failing?.old.includes(one.test) }))
  return sortBy(all, [({ isOld }) => Number(isOld)])
}

/** The newest change's last run, if it failed. It stays while the user works through it, though the files change. */
export function lastFailure(status: Status | null) {
  const change = status?.changes[0]
  if (!change || change.state === "idle") return undefined
  const receipt = change.receipt ?? change.receipts.toSorted((a, b) => a.at.localeCompare(b.at)).at(-1)
  return receipt?.verdict === "fail" ? { receipt, isCurrent: receipt === change.receipt } : undefined
}

/** The newest change's failures and blocking findings that have a place in a file. */
export function problemsOf(status: Status | null): Problem[] {
  const change = status?.changes[0]
  if (!change || change.state === "idle") return []
  const failed = lastFailure(status)
  const failures = (failed ? failuresIn(failed.receipt) : []).flatMap(
    ({ test, message, file, line, isOld }): Problem[] => {
      const caveat = !failed?.isCurrent ? " (before the last edit)" : isOld ? " (failed before too)" : ""
      if (!file) return []
      const text = test ? `${test}: ${message}` : message
      return [
        { file, line: line ?? 1, message: text, severity: caveat ? "warning" : "error", source: `Parallax${caveat}` },
      ]
    },
  )
  const findings = blockingIn(change).flatMap(({ file, line, message }): Problem[] =>
    file ? [{ file, line: line ?? 1, message, severity: "warning", source: "Parallax finding" }] : [],
  )
  return [...failures, ...findings]
}
