import { spawn, spawnSync } from "node:child_process"
import { createServer } from "node:net"

const IS_WINDOWS = process.platform === "win32"

/** Every process as `{ pid, parent, command }`. Empty on Windows, which has no `ps`. */
function allProcesses() {
  const listing = spawnSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8", maxBuffer: Infinity })
  const rows = [...(listing.stdout ?? "").matchAll(/^ *(\d+) +(\d+) +(.*)$/gm)]
  return rows.map(([, pid, parent, command]) => ({ pid: Number(pid), parent: Number(parent), command }))
}

export function descendantsOf(root, all = allProcesses()) {
  return all.filter(({ parent }) => parent === root).flatMap((child) => [child, ...descendantsOf(child.pid, all)])
}

function signal(pid, name) {
  try {
    process.kill(pid, name)
  } catch (error) {
    // macOS answers EPERM for a group in which only zombies are left.
    if (error.code !== "ESRCH" && error.code !== "EPERM") throw error
  }
}

/** Ends a live process and all below it, also those that lead a group of their own, as terminals and checks do. */
export function killTree(root) {
  if (IS_WINDOWS) return void spawnSync("taskkill", ["/pid", String(root), "/t", "/f"])
  for (const pid of [root, ...descendantsOf(root).map((child) => child.pid)]) signal(pid, "SIGKILL")
}

/** Ends those of `seen`, from descendantsOf, that still run the same command: a process id alone may have been reused. */
export function killSurvivors(seen) {
  if (seen.length === 0) return
  const survivors = allProcesses().filter((now) =>
    seen.some((old) => old.pid === now.pid && old.command === now.command),
  )
  for (const { pid } of survivors) killTree(pid)
}

const running = new Set<() => void>()
process.prependOnceListener("exit", () => running.forEach((kill) => kill()))
// Node skips its exit handlers on a signal, which would leave the children and the temporary folders behind.
for (const [name, code] of Object.entries({ SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }))
  process.on(name, () => process.exit(code))

/** Starts a program whose output is collected, and which cannot outlive this process. */
export function startProcess(program, args, options) {
  // stdin must not be an open pipe: `opencode run` would wait for it to end.
  const child = spawn(program, args, { ...options, detached: !IS_WINDOWS, stdio: ["ignore", "pipe", "pipe"] })
  const output = { stdout: "", stderr: "" }
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text))

  const isAlive = () => child.pid !== undefined && child.exitCode === null && child.signalCode === null
  const kill = () => isAlive() && killTree(child.pid)
  running.add(kill)
  child.once("exit", () => IS_WINDOWS || signal(-child.pid, "SIGKILL")) // stragglers would keep the pipes open
  const closed = new Promise((resolve, reject) => child.once("error", reject).once("close", resolve)).finally(() =>
    running.delete(kill),
  )

  /** Asks the program to end, and ends what is left of it. */
  async function stop() {
    if (!isAlive()) return void (await closed)
    const descendants = descendantsOf(child.pid)
    if (IS_WINDOWS) kill()
    else signal(-child.pid, "SIGTERM")
    const timer = setTimeout(kill, 3000)
    await new Promise((resolve) => child.once("exit", resolve))
    clearTimeout(timer)
    killSurvivors(descendants)
    await closed
  }

  /** Resolves with the first match of `pattern` in standard output. Stops the program if none comes in time. */
  function waitForOutput(pattern, timeoutMs) {
    const timer = setTimeout(stop, timeoutMs)
    return new Promise<RegExpExecArray>((resolve, reject) => {
      child.stdout.on("data", () => {
        const match = pattern.exec(output.stdout)
        if (match) resolve(match)
      })
      closed.then(() => reject(new Error(`${program} did not start:\n${output.stdout}${output.stderr}`)), reject)
    }).finally(() => clearTimeout(timer))
  }

  return { child, output, closed, stop, kill, waitForOutput }
}

/** A loopback port that was free a moment ago. */
export async function freePort() {
  const probe = createServer()
  await new Promise((resolve) => probe.listen(0, "127.0.0.1", resolve))
  const { port } = probe.address()
  await new Promise((resolve) => probe.close(resolve))
  return port
}
