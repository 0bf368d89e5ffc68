import { execFileSync } from "node:child_process"
import { readFileSync } from "node:fs"
import { win32 } from "node:path"

/** When a process began, in clock ticks since boot, and whether it is a zombie. */
export function linuxStat(pid: number) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8")
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
    return { zombie: fields[0] === "Z", started: fields[19] ?? null }
  } catch {
    return null
  }
}

/** When a process began, in ms since 1970, or null if the system does not say. It runs a program, so it is slow. */
export function askStartTime(pid: number): number | null {
  try {
    const time = Date.parse(process.platform === "win32" ? askWindows(pid) : askPs(pid))
    return Number.isNaN(time) ? null : time
  } catch {
    return null
  }
}

const askPs = (pid: number) => `${outputOf("/bin/ps", ["-o", "lstart=", "-p", String(pid)])} UTC`

/** Unlike Get-Process, this answers for a service or another user's process too. */
function askWindows(pid: number) {
  const powershell = win32.join(
    process.env.SystemRoot ?? "C:\\Windows",
    "System32/WindowsPowerShell/v1.0/powershell.exe",
  )
  const query = `(Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate.ToUniversalTime().ToString('o')`
  return outputOf(powershell, ["-NoProfile", "-NonInteractive", "-Command", query])
}

const outputOf = (program: string, args: string[]) =>
  execFileSync(program, args, {
    encoding: "utf8",
    env: { ...process.env, LC_ALL: "C", TZ: "UTC" },
    stdio: ["ignore", "pipe", "ignore"],
    timeout: 10_000,
    windowsHide: true,
  }).trim()
