// How much one large file adds to the engine's peak memory over a whole change.
import { fileURLToPath } from "node:url"
import { execaNode } from "execa"

const CHANGE = fileURLToPath(new URL("./large-file/change.ts", import.meta.url))
const BYTES = 15_000_000
const MOST_TIMES_THE_FILE = 5

const peakOf = async (path, bytes) =>
  Number((await execaNode(CHANGE, [path, String(bytes)], { nodeOptions: ["--import=tsx"] })).stdout)

export default async function measureLargeFile() {
  const rows = []
  for (const path of ["src/table.js", "data/table.csv", "test/fixtures/table.txt"]) {
    const [small, large] = [await peakOf(path, 1), await peakOf(path, BYTES)]
    const times = (large - small) / BYTES
    rows.push({
      measure: `Rise in peak memory for a 15 MB ${path}, in times the file`,
      value: `${times.toFixed(1)} (${(small / 1e6).toFixed(0)} to ${(large / 1e6).toFixed(0)} MB)`,
      target: `under ${MOST_TIMES_THE_FILE}`,
      met: times < MOST_TIMES_THE_FILE,
    })
  }
  return rows
}
