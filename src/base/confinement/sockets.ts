/** Finds Linux's Unix sockets on disk. Neither a read-only mount nor a network of its own stops a connection to one. */
import { readdir, readFile, readlink, realpath, stat } from "node:fs/promises"
import { dirname, isAbsolute, join, resolve } from "node:path"
import { uniq } from "es-toolkit"
import { execa } from "execa"

const SEARCH_DEPTH = 5
const SEARCH_MS = 5000
const NOT_SEARCHED = ["node_modules", ".git", ".cache", ".npm", ".cargo", ".rustup", ".m2", ".gradle"]

async function workingFolders() {
  const processes = (await readdir("/proc")).filter((name) => /^\d+$/.test(name))
  const folders = await Promise.all(processes.map((pid) => readlink(`/proc/${pid}/cwd`).catch(() => "/")))
  return uniq(folders)
}

/** The kernel lists a socket by the name that it was bound to, which may be relative, or renamed since. */
async function boundSockets() {
  const table = await readFile("/proc/net/unix", "utf8")
  const names = [...table.matchAll(/^\S+: (?:\S+ +){5}\d+ ([^@\n].*)$/gm)].map(([, name = ""]) => name)
  const bases = names.every((name) => isAbsolute(name)) ? ["/"] : await workingFolders()
  const paths = uniq(names.flatMap((name) => bases.map((base) => resolve(base, name))))
  const beside = await Promise.all(uniq(paths.map((path) => dirname(path))).map(socketsIn))
  return [...paths, ...beside.flat()]
}

async function socketsIn(folder: string) {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => [])
  return entries.filter((entry) => entry.isSocket()).map((entry) => join(folder, entry.name))
}

/** Root sees into other users' folders only by a capability. Confined, it cannot, and neither can a mount be put there. */
async function canEnter(folder: string): Promise<boolean> {
  const { mode, uid, gid } = await stat(folder)
  const permission = uid === 0 ? 0o100 : process.getgroups?.().includes(gid) ? 0o010 : 0o001
  return (mode & permission) !== 0 && (folder === "/" || canEnter(dirname(folder)))
}

async function reachableSocket(path: string) {
  const real = await realpath(path)
  const isReachable = process.getuid?.() !== 0 || (await canEnter(dirname(real)))
  return isReachable && (await stat(real)).isSocket() ? [real] : []
}

/** The kernel's list lacks the sockets that a container serves in a shared folder. */
async function search(folders: string[]) {
  if (folders.length === 0) return []
  const skip = NOT_SEARCHED.flatMap((name) => ["-name", name, "-prune", "-o"])
  const args = [...folders, "-xdev", "-maxdepth", `${SEARCH_DEPTH}`, ...skip, "-type", "s", "-print0"]
  const { stdout = "" } = await execa("find", args, { reject: false, timeout: SEARCH_MS, stdin: "ignore" })
  return stdout.split("\0").slice(0, -1)
}

/** The real paths of the sockets that the kernel knows of, and of any others near the top of `folders`. */
export async function findSockets(folders: string[]) {
  const candidates = uniq((await Promise.all([search(folders), boundSockets()])).flat())
  const sockets = await Promise.all(candidates.map((path) => reachableSocket(path).catch(() => [])))
  return uniq(sockets.flat())
}
