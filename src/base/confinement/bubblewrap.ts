/** Linux. It needs bubblewrap 0.4; overlays came with 0.11. */
import { realpath, stat } from "node:fs/promises"
import { execa } from "execa"
import type { Bounds, Confinement } from "./confinement"
import { countingConnections } from "./connections"
import { isInside, isInsideAny, outermost } from "./paths"
import { findSockets } from "./sockets"

/** Where services keep their sockets. Each is replaced by an empty folder. */
const SHARED_FOLDERS = ["/tmp", "/var/tmp", "/run", "/var/run", "/mnt/wsl", "/mnt/wslg"]

const ISOLATION = [
  ...["--unshare-all", "--die-with-parent", "--new-session"],
  // Root would keep its capabilities, and could mount everything writable again.
  ...["--cap-drop", "ALL"],
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"],
]

const overlay = (folder: string) => ["--overlay-src", folder, "--tmp-overlay", folder]

/** A real path, and the place at which the program sees it. */
interface View {
  source: string
  at: string
}

async function realPathsOf(paths: string[]) {
  const real = await Promise.all(paths.map((path) => realpath(path).catch(() => [])))
  return real.flat()
}

/** Brings back what must be read in the hidden folders, by its real path and by the path that was given. */
async function viewsInto(hidden: string[], readable: string[]) {
  const isHidden = (path: string) => isInsideAny(hidden, path) && !hidden.includes(path)
  const places = [...readable, ...(await realPathsOf(readable))].filter(isHidden)
  const views: View[] = []
  for (const at of outermost(places)) {
    const found = await stat(at).catch(() => null)
    if (found?.isDirectory() || found?.isFile()) views.push({ source: await realpath(at), at })
  }
  return views
}

/** Every place at which the program would see a live socket. One that is seen through an overlay is dead. */
async function exposedSockets(hidden: string[], views: View[], { readable, overlaid, writable }: Bounds) {
  const covered = [...overlaid, ...writable, "/dev", "/proc"]
  const searched = (await realPathsOf(readable)).filter((path) => path !== "/" && !isInsideAny(covered, path))
  const sockets = await findSockets(outermost(searched))
  const throughViews = views.flatMap(({ source, at }) =>
    sockets.filter((socket) => isInside(source, socket)).map((socket) => at + socket.slice(source.length)),
  )
  const inPlace = sockets.filter((socket) => !isInsideAny(hidden, socket))
  return [...inPlace, ...throughViews].filter((socket) => !isInsideAny(covered, socket))
}

/** A later mount covers an earlier one, so the order matters. */
async function mountsFor(bounds: Bounds) {
  const hidden = outermost(await realPathsOf(SHARED_FOLDERS))
  const views = await viewsInto(hidden, bounds.readable)
  const sockets = await exposedSockets(hidden, views, bounds)
  return [
    ...hidden.flatMap((folder) => ["--tmpfs", folder]),
    ...views.flatMap(({ source, at }) => ["--ro-bind", source, at]),
    ...outermost(bounds.overlaid).flatMap(overlay),
    ...sockets.flatMap((socket) => ["--ro-bind", "/dev/null", socket]),
    ...bounds.writable.flatMap((folder) => ["--bind", folder, folder]),
  ]
}

export const bubblewrap = (bwrap: string): Confinement => ({
  name: "bubblewrap",
  hasOwnLoopback: true,
  ownFault: /^bwrap: .*/,
  async canOverlay(folder) {
    // In a user namespace the kernel refuses a folder with mounts below it, which an overlay would hide.
    const args = [...ISOLATION, "--unshare-user", ...overlay(folder), "/bin/sh", "-c", ":"]
    const { failed } = await execa(bwrap, args, { cwd: "/", reject: false, timeout: 20_000, stdio: "ignore" })
    return !failed && folder !== "/"
  },
  async wrap(command, bounds) {
    const { program, args } = bounds.connectionReport ? countingConnections(command, bounds.connectionReport) : command
    return { program: bwrap, args: [...ISOLATION, ...(await mountsFor(bounds)), "--", program, ...args] }
  },
})
