import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { startProcess } from "../process"

const ROOT = fileURLToPath(new URL("../../..", import.meta.url))

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.tips.enabled": false,
  "workbench.welcomePage.walkthroughs.openOnInstall": false,
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
  "remote.autoForwardPorts": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "npm.fetchOnlinePackageInfo": false,
  "json.schemaDownload.enable": false,
  "typescript.disableAutomaticTypeAcquisition": true,
}

/** The file that `npm run package` writes. */
export function packagedVsix() {
  const { name, version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"))
  const vsix = process.env.PARALLAX_TEST_VSIX || join(ROOT, `${name}-${version}.vsix`)
  if (!existsSync(vsix)) throw new Error(`${vsix} is missing. Run \`npm run package\`.`)
  return vsix
}

/** Writes an editor profile below `dir`, and returns the flags that select it. */
export function makeProfile(dir, settings = {}) {
  const userData = join(dir, "profile")
  // A remote window, which code-server's is, takes machine-scoped settings from the second alone.
  for (const scope of ["User", "Machine"]) {
    mkdirSync(join(userData, scope), { recursive: true })
    writeFileSync(join(userData, scope, "settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2))
  }
  return ["--user-data-dir", userData, "--extensions-dir", join(dir, "extensions")]
}

/** Runs an editor's command line to its end. */
export async function runEditor([program, ...args], env) {
  // On Windows it is a batch file, which only a shell can start.
  const { closed, output } = /\.cmd$/i.test(program)
    ? startProcess([program, ...args].map((word) => `"${word}"`).join(" "), [], { env, shell: true })
    : startProcess(program, args, { env })
  if ((await closed) !== 0) throw new Error(`${program} ${args.join(" ")} failed:\n${output.stdout}${output.stderr}`)
}

/** `command` is an editor's command line, with the flags of a profile. `vsix` is one package, or several. */
export const installExtension = (command, vsix, env) =>
  runEditor([...command, ...[vsix].flat().flatMap((file) => ["--install-extension", file])], env)
