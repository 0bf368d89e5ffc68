import { execFile } from "node:child_process"
import { readdir, readFile } from "node:fs/promises"
import { promisify } from "node:util"

/** The environment that each of this user's processes began with, as `NAME=value`. Null where the system does not say. */
export async function environmentsOfProcesses(): Promise<string[][] | null> {
  if (process.platform === "win32") return null
  return (process.platform === "linux" ? fromProc() : fromPs()).catch(() => null)
}

async function fromProc() {
  const ids = (await readdir("/proc")).filter((name) => /^\d+$/.test(name))
  const texts = await Promise.all(ids.map((id) => readFile(`/proc/${id}/environ`, "latin1").catch(() => "")))
  return texts.map((text) => text.split("\0"))
}

async function fromPs() {
  const options = { maxBuffer: Infinity, timeout: 10_000 }
  const { stdout } = await promisify(execFile)("/bin/ps", ["-xEww", "-o", "command="], options)
  return stdout.split("\n").map((row) => row.split(" "))
}
