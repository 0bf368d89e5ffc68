/** Linux. A network of its own counts the connections that failed in it, even those whose error a program swallows. */
import { readFile } from "node:fs/promises"
import type { Command } from "./confinement"

const KEEP_COUNTERS = `report=$1; shift; "$@"; code=$?; cat /proc/net/snmp > "$report"; exit $code`
const FAILURE_COUNTERS = { "Tcp:": "AttemptFails", "Ip:": "OutNoRoutes", "Udp:": "NoPorts" }

export const countingConnections = ({ program, args }: Command, report: string): Command => ({
  program: "/bin/sh",
  args: ["-c", KEEP_COUNTERS, "confined", report, program, ...args],
})

/** False too when there is no report. */
export async function noConnectionFailed(report: string) {
  const rows = (await readFile(report, "utf8").catch(() => "")).split("\n").map((row) => row.split(" "))
  return Object.entries(FAILURE_COUNTERS).every(([protocol, counter]) => {
    const [names = [], values = []] = rows.filter(([first]) => first === protocol)
    return values[names.indexOf(counter)] === "0"
  })
}
