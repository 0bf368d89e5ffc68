/** Finds Linux's Unix sockets on disk. Neither a read-only mount nor a network of its own stops a connection to one. */
import { readdir, readFile, readlink, realpath } from "node:fs/promises"
import { dirname, isAbsolute, join, resolve } from "node:path"
import { execa } from "execa"

const SEARCH_DEPTH = 5
const SEARCH_MS = 5000

async function workingFolders() {
  const processes = (await readdir("/proc")).filter((name) => /^\d+$/.test(name))
  const folders = await Promise.all(processes.map((pid) => readlink(`/proc/${pid}/cwd`).catch(() => "/")))
  return [...new Set(folders)]
}

/** The kernel lists a socket by the name that it was bound to, which may be relative, or renamed since. */
async function foldersOfBoundSockets() {
  const table = await readFile("/proc/net/unix", "utf8")
  const names = [...table.matchAll(/^\S+: (?:\S+ +){5}\d+ ([^@\n].*)$/gm)].map(([, name = ""]) => name)
  const bases = names.every((name) => isAbsolute(name)) ? ["/"] : await workingFolders()
  return new Set(names.flatMap((name) => bases.map((base) => dirname(resolve(base, name)))))
}

async function socketsIn(folder: string) {
  try {
    const real = await realpath(folder)
    const entries = await readdir(real, { withFileTypes: true })
    return entries.filter((entry) => entry.isSocket()).map((entry) => join(real, entry.name))
  } catch {
    return []
  }
}

/** The kernel's list lacks the sockets that a container serves in a shared folder. */
async function search(folders: string[]) {
  if (folders.length === 0) return []
  const skip = ["(", "-name", "node_modules", "-o", "-name", ".git", ")", "-prune"]
  const args = [...folders, "-xdev", "-maxdepth", `${SEARCH_DEPTH}`, ...skip, "-o", "-type", "s", "-print0"]
  const { stdout = "" } = await execa("find", args, { reject: false, timeout: SEARCH_MS, stdin: "ignore" })
  return stdout.split("\0").slice(0, -1)
}

/** The real paths of the sockets that the kernel knows of, and of any others near the top of `folders`. */
export async function findSockets(folders: string[]) {
  const found = await Promise.all([search(folders), ...[...(await foldersOfBoundSockets())].map(socketsIn)])
  return [...new Set(found.flat())]
}
