import { spawn } from "node:child_process"
import { randomBytes } from "node:crypto"
import { join } from "node:path"
import { execa } from "execa"

/** Ends a check's processes when asked, or when this process dies without asking. */
export interface Watchdog {
  /** Variables that mark the check's processes. They are inherited by those that leave its process group. */
  env: Record<string, string>
  watch(pid: number): void
  /** Resolves once the processes are gone. */
  endAll(leaderIsRunning: boolean): Promise<void>
}

/**
 * Reads the leader's id, then waits for its input to close, which the system does however the parent ends.
 * A process belongs to the check when it is in the leader's group, carries the mark, or descends from one that does.
 * It is a shell script because `process.execPath` is not Node under OpenCode or the editor.
 */
const POSIX_SCRIPT = String.raw`
mark=$1
read -r leader
read -r _
table() {
  if [ -r /proc/self/stat ]; then
    grep -lsF "$mark=1" /proc/[0-9]*/environ | tr -cd '0-9\n'
    cat /proc/[0-9]*/stat | sed -n 's/^\([0-9]*\) (.*) [^Z] \([0-9]*\) \([0-9]*\) .*/\1 \2 \3/p'
  else
    ps -AEww -o pid= -o command= | awk -v mark="$mark" 'index($0, mark "=1") { print $1 }'
    ps -A -o pid= -o ppid= -o pgid= -o state= | awk '$4 !~ /^Z/ { print $1, $2, $3 }'
  fi
}
members() {
  { printf '%s\n' $pids; table; } | awk -v leader="$leader" '
    NF == 1 { ours[$1] = 1 }
    NF == 3 { parent[$1] = $2; if (leader != "" && $3 == leader) ours[$1] = 1 }
    END {
      do {
        grew = 0
        for (pid in parent) if (!(pid in ours) && (parent[pid] in ours)) { ours[pid] = 1; grew = 1 }
      } while (grew)
      for (pid in parent) if (pid in ours) print pid
    }'
}
pids=
for signal in TERM 0 0 0 0 0 0 0 KILL KILL KILL KILL KILL; do
  pids=$(members)
  [ -n "$pids" ] || break
  kill -$signal $pids
  sleep 0.1
done
[ -z "$leader" ] || kill -KILL "-$leader"
`

const MARK = "PARALLAX_CHECK_"

export const isInsideCheck = (env: object) => Object.keys(env).some((name) => name.startsWith(MARK))

/** Reading about a process that hangs in the kernel can hang too. */
const PATIENCE_MS = 30_000

function posixWatchdog(): Watchdog {
  const mark = `${MARK}${randomBytes(8).toString("hex")}`
  const guard = spawn("/bin/sh", ["-c", POSIX_SCRIPT, "parallax-watchdog", mark], {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}`, LC_ALL: "C" },
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  })
  let giveUp: (done: false) => void
  const finished = new Promise<boolean>((resolve) => {
    giveUp = resolve
    guard.once("exit", (code) => resolve(code !== null))
    guard.once("error", () => resolve(false))
  })
  guard.stdin.on("error", () => {})
  let leader: number | undefined
  return {
    env: { [mark]: "1" },
    watch(pid) {
      leader = pid
      guard.stdin.write(`${pid}\n`)
    },
    async endAll() {
      guard.stdin.end()
      const stuck = setTimeout(() => giveUp(false), PATIENCE_MS)
      const done = await finished
      clearTimeout(stuck)
      if (done || leader === undefined) return
      try {
        process.kill(-leader, "SIGKILL")
      } catch {
        // The group is gone already.
      }
    },
  }
}

/**
 * When this process dies, Windows ends the leader with it and spares the leader's children, which still name it as
 * their parent. So may the children of an earlier or a later process with the same id.
 */
const orphansScript = (leader: number, began: Date) =>
  [
    "$all = Get-CimInstance Win32_Process",
    `$heir = $all | Where-Object ProcessId -eq ${leader}`,
    `$all | Where-Object { $_.ParentProcessId -eq ${leader} -and $_.CreationDate -ge [datetime]'${began.toISOString()}'` +
      " -and -not ($heir -and $_.CreationDate -ge $heir.CreationDate) }" +
      " | ForEach-Object { ./taskkill.exe /T /F /PID $_.ProcessId }",
  ].join("; ")

/** Windows finds a tree only through a living leader, and soon gives a dead one's id to another process. */
function windowsWatchdog(): Watchdog {
  const system = join(process.env.SystemRoot ?? "C:\\Windows", "System32")
  const began = new Date()
  let leader: number | undefined
  let guard: ReturnType<typeof spawn> | undefined
  return {
    env: { [`${MARK}WINDOWS`]: "1" },
    watch(pid) {
      leader = pid
      const powershell = String.raw`WindowsPowerShell\v1.0\powershell.exe -NoProfile -NonInteractive -Command`
      const line = `set /p _= & taskkill /T /F /PID ${pid} & ${powershell} "${orphansScript(pid, began)}"`
      guard = spawn(join(system, "cmd.exe"), ["/d", "/c", line], {
        cwd: system,
        stdio: ["pipe", "ignore", "ignore"],
        detached: true,
        windowsHide: true,
        windowsVerbatimArguments: true,
      }).on("error", () => {})
    },
    async endAll(leaderIsRunning) {
      guard?.kill()
      if (leader === undefined || !leaderIsRunning) return
      await execa(join(system, "taskkill.exe"), ["/T", "/F", "/PID", String(leader)], { reject: false })
    },
  }
}

export const startWatchdog = () => (process.platform === "win32" ? windowsWatchdog() : posixWatchdog())
