/** macOS. It has no private loopback, so the ports on which something listens already are closed instead. */
import { uniq } from "es-toolkit"
import { execa } from "execa"
import type { Confinement } from "./confinement"

const DEVICES = String.raw`(regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|std(out|err)|fd/[0-9]+|ttys[0-9]+)$")`

/** The local ports of listening TCP sockets and of UDP sockets, from the output of `netstat -an`. */
export function busyPorts(netstat: string) {
  const rows = netstat.split("\n").filter((row) => /^tcp.*\bLISTEN\b|^udp/.test(row))
  return uniq(rows.flatMap((row) => /^(?:\S+\s+){3}\S+\.(\d+)\s/.exec(row)?.[1] ?? []))
}

/** Of two rules that match, the later one holds. Folders are parameters, so that no name needs quoting. */
function profile(parameters: string[], ports: string[]) {
  const folders = parameters.map((name) => `(subpath (param "${name}"))`)
  return [
    "(version 1) (allow default)",
    // Each of these has a program outside the sandbox do the work.
    "(deny appleevent-send lsopen job-creation user-preference-write)",
    "(deny signal) (allow signal (target same-sandbox))",
    `(deny file-write* file-link) (allow file-write* file-link ${DEVICES} ${folders.join(" ")})`,
    '(deny network-outbound) (allow network-outbound (remote ip "localhost:*"))',
    ...folders.map((folder) => `(allow network-outbound (remote unix-socket ${folder}))`),
    ...ports.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ].join("\n")
}

export const seatbelt = (sandboxExec: string): Confinement => ({
  name: "sandbox-exec",
  ownFault: /^sandbox-exec: .*/,
  canOverlay: () => Promise.resolve(false),
  async wrap({ program, args }, { writable }) {
    const { stdout } = await execa("/usr/sbin/netstat", ["-an"], { timeout: 20_000, stdin: "ignore" })
    const names = writable.map((_, index) => `WRITABLE_${index}`)
    const definitions = names.flatMap((name, index) => ["-D", `${name}=${writable[index]}`])
    return { program: sandboxExec, args: [...definitions, "-p", profile(names, busyPorts(stdout)), program, ...args] }
  },
})
