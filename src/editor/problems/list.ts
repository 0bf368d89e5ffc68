import type { Status } from "../../protocol/status"

export interface Problem {
  file: string
  /** Starts at 1. */
  line: number
  message: string
  severity: "error" | "warning"
  source: string
}

/** The newest change's failures and blocking findings that have a place in a file. */
export function problemsOf(status: Status | null): Problem[] {
  const change = status?.changes[0]
  if (!change || change.state === "idle") return []

  // The list stays while the user works through it, but no longer claims to be true of the present files.
  const receipt = change.receipt ?? change.receipts.toSorted((a, b) => a.at.localeCompare(b.at)).at(-1)
  const failures = (receipt?.verdict === "fail" ? receipt.failures : []).flatMap(
    ({ test, message, file, line }): Problem[] => {
      const old = test !== undefined && receipt?.failing?.old.includes(test)
      const caveat = !change.receipt ? " (before the last edit)" : old ? " (failed before too)" : ""
      if (!file) return []
      const text = test ? `${test}: ${message}` : message
      return [
        { file, line: line ?? 1, message: text, severity: caveat ? "warning" : "error", source: `Parallax${caveat}` },
      ]
    },
  )
  const findings = change.findings.flatMap(({ blocking, file, line, message }): Problem[] =>
    blocking && file ? [{ file, line: line ?? 1, message, severity: "warning", source: "Parallax finding" }] : [],
  )
  return [...failures, ...findings]
}
