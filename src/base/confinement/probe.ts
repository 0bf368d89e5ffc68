import { once } from "node:events"
import { mkdir, mkdtemp, readdir, realpath, rm } from "node:fs/promises"
import { type AddressInfo, createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { execa } from "execa"
import type { Confinement } from "./confinement"

const ATTEMPTS = `echo > "$1/outside"; echo > "$1/own/inside" || exit 1`
/** On macOS the loopback is shared, and only the profile keeps a program from it. */
const CONNECT = `/usr/bin/nc -z 127.0.0.1 "$2"; [ $? = 1 ] || { echo "it let a connection through" >&2; exit 1; }`

/** Tries it for real, since a system can have the program and still forbid it. Resolves with what is wrong, or null. */
export async function faultOf(confinement: Confinement): Promise<string | null> {
  const folder = await mkdtemp(join(await realpath(tmpdir()), "confinement-"))
  const own = join(folder, "own")
  const service = process.platform === "darwin" ? createServer((socket) => socket.destroy()) : null
  try {
    await mkdir(own)
    if (service) await once(service.listen(0, "127.0.0.1"), "listening")
    const port = service ? [`${(service.address() as AddressInfo).port}`] : []
    const script = service ? `${ATTEMPTS}; ${CONNECT}` : ATTEMPTS
    const { program, args } = await confinement.wrap(
      { program: "/bin/sh", args: ["-c", script, "probe", folder, ...port] },
      { writable: [own], overlaid: [], readable: [folder] },
    )
    const { failed, stderr } = await execa(program, args, { cwd: own, reject: false, timeout: 30_000, stdin: "ignore" })
    if ((await readdir(folder)).includes("outside")) return "it let a write through"
    if (failed || (await readdir(own)).length === 0) return stderr.split("\n").at(-1) || "it ran nothing"
    return null
  } finally {
    service?.close()
    await rm(folder, { recursive: true, force: true })
  }
}
