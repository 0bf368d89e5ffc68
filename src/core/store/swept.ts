import { stat } from "node:fs/promises"
import { exists, unlessMissing } from "../../base/files/files"
import type { Paths } from "./paths"

// `git clean -X` and `rm -r .parallax` take all the records at once, the marker too. The journal has what they said.

export const isSwept = async ({ marker, ledger }: Paths) => !(await exists(marker)) && !(await exists(ledger))

export async function wasSweptSince({ marker }: Paths, sinceMs: number) {
  const stats = await unlessMissing(stat(marker))
  return !stats || stats.ctimeMs > sinceMs
}
