// Windows is simulated: this process is told that it runs there. PowerShell is real.
import assert from "node:assert/strict"
import childProcess from "node:child_process"
import { EventEmitter } from "node:events"
import fs, { chmodSync, mkdirSync, symlinkSync } from "node:fs"
import { syncBuiltinESMExports } from "node:module"
import { delimiter } from "node:path"
import { mock } from "node:test"
import { byDriveLetter } from "../../src/base/process/network-drive"
import { supervise } from "../../src/base/process/supervise"
import { startWatchdog } from "../../src/base/process/watchdog"
import { findProgram } from "../../src/core/checks/program"
import { makeProject } from "../support/project"
import { requireTool } from "../support/tools"

const { platform } = process
const pretend = (value) => Object.defineProperty(process, "platform", { value })

function replace(module, name, replacement) {
  const replaced = mock.method(module, name, replacement)
  syncBuiltinESMExports()
  return replaced.mock
}

function restore() {
  pretend(platform)
  mock.restoreAll()
  syncBuiltinESMExports()
}

const whereSimulated = platform === "win32" ? describe.skip : describe

whereSimulated("a check on Windows", () => {
  afterEach(restore)

  it("finds a program from the Store, and passes over a link that only opens the Store", async () => {
    const { root, path } = makeProject({ "later/tool": "" }, { git: false })
    chmodSync(path("later/tool"), 0o755)
    mkdirSync(path("WindowsApps"))
    // Like an alias, a link to nothing can be read but not followed.
    symlinkSync(path("closed/python3.13.exe"), path("WindowsApps/python.exe"))
    symlinkSync(path("closed/AppInstallerPythonRedirector.exe"), path("WindowsApps/tool.exe"))
    const env = { PATH: [path("WindowsApps"), path("later")].join(delimiter) }
    const find = (command) => findProgram({ command, dir: "." }, { cwd: root, dependenciesRoot: root, env })
    pretend("win32")
    assert.equal(await find("python"), path("WindowsApps/python.exe"))
    assert.equal(await find("tool"), path("later/tool"))
  })

  it("runs on a share by its drive letter, and says so when a script needs one", async () => {
    const drives = { "Z:\\": "\\\\nas\\team\\sh", "Y:\\": "\\\\other\\team", "P:\\": "\\\\NAS\\Team\\", "D:\\": "D:\\" }
    replace(fs.promises, "realpath", async (drive) => drives[drive] ?? assert.fail("No such drive"))
    pretend("win32")
    assert.equal(await byDriveLetter("\\\\nas\\team\\shop\\web"), "P:\\shop\\web")
    assert.equal(await byDriveLetter("C:\\shop"), "C:\\shop")

    const cwd = await byDriveLetter("\\\\nas\\private\\shop")
    const ending = await supervise("npm.CMD", [], { cwd, env: {}, timeoutMs: 1000, onText: async () => {} })
    assert.match(ending.reason, /\\\\nas\\private\\shop\. Map that share to a drive letter/)
  })

  it("loses the processes that outlive its first when the editor is killed, and no others", function () {
    requireTool(this, "pwsh")
    pretend("win32")
    const spawned = replace(childProcess, "spawn", () => new EventEmitter())
    startWatchdog().watch(40)
    const [, script] = /^set \/p .* -Command "([^"%]*)"$/.exec(spawned.calls[0].arguments[1].at(-1))
    restore()

    const { root, path } = makeProject({ "taskkill.exe": '#!/bin/sh\necho "$*"\n' }, { git: false })
    chmodSync(path("taskkill.exe"), 0o755)
    function killed(...processes) {
      const rows = processes.map(
        ([id, parent, hours]) =>
          `[pscustomobject]@{ ProcessId = ${id}; ParentProcessId = ${parent}; CreationDate = (Get-Date).AddHours(${hours}) }`,
      )
      const args = ["-NoProfile", "-Command", `function Get-CimInstance { ${rows.join("; ")} }; ${script}`]
      const quiet = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" }
      const env = { ...process.env, ...quiet, HOME: root, TZ: "Asia/Tokyo" }
      return childProcess.execFileSync("pwsh", args, { cwd: root, env, encoding: "utf8" })
    }
    const [orphan, ofAnother, ofEarlier, heir, ofHeir] = [
      [41, 40, 0],
      [42, 7, 0],
      [43, 40, -1],
      [40, 7, 1],
      [44, 40, 2],
    ]
    assert.equal(killed(orphan, ofAnother, ofEarlier), "/T /F /PID 41\n")
    assert.equal(killed(orphan, heir, ofHeir), "/T /F /PID 41\n")
  })
})
