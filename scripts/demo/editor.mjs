import { randomBytes } from "node:crypto"
import { realpathSync } from "node:fs"
import { homedir } from "node:os"
import { join } from "node:path"
import which from "which"
import { startCodeServer } from "../../test/support/editor/code-server.ts"
import { ensureCodeServer, hasDisplay } from "../../test/support/editor/install.ts"
import { installExtension, makeProfile, packagedVsix, runEditor } from "../../test/support/editor/profile.ts"
import { inherit } from "../../test/support/home.ts"
import { opencodeBinary } from "../../test/support/opencode.ts"
import { PROMPT } from "./script.mjs"

const DESKTOP_COMMANDS = ["code", "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code", "codium"]
const DESKTOP_SESSION = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"]
const WHAT_TO_SEE = "OpenCode starts by itself. Watch the status bar, and open src/split.js to see its lines graded."

const settings = () => ({ "parallax.opencodePath": opencodeBinary() })

/** The command line of a desktop VS Code that can open a window here, if there is one. */
export function findDesktop() {
  // In WSL and in a remote window, `code` talks to the user's own editor and ignores a separate profile.
  if (!hasDisplay() || process.env.CI || process.env.WSL_DISTRO_NAME) return undefined
  return DESKTOP_COMMANDS.map((name) => which.sync(name, { nothrow: true })).find(
    (path) => path && !realpathSync(path).includes("remote-cli"),
  )
}

export async function showOnDesktop({ dir, project, env: stageEnv }, code) {
  const env = {
    XAUTHORITY: join(homedir(), ".Xauthority"),
    ...inherit(DESKTOP_SESSION),
    ...stageEnv,
    PARALLAX_START_PROMPT: PROMPT,
  }
  const command = [code, ...makeProfile(dir, settings()), ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])]
  const flags = ["--wait", "--new-window", "--disable-workspace-trust", "--use-inmemory-secretstorage"]
  try {
    await installExtension(command, packagedVsix(), env)
    console.log(`\nOpening VS Code with a profile of its own. ${WHAT_TO_SEE}\nClose its window to end the demo.`)
    await runEditor([...command, ...flags, project], env)
  } catch (error) {
    throw new Error(`${error.message}\n\`npm start -- --terminal\` runs the demo without an editor.`, { cause: error })
  }
}

export async function showOnWeb({ dir, project, env }) {
  const password = randomBytes(12).toString("hex")
  const server = await startCodeServer({
    command: ensureCodeServer(),
    dir,
    target: project,
    vsix: packagedVsix(),
    settings: settings(),
    env: { ...env, PARALLAX_START_PROMPT: PROMPT },
    password,
  })
  console.log(`\nOpen:     ${server.url}\nPassword: ${password}\n\n${WHAT_TO_SEE}\nPress Ctrl+C to end the demo.`)
  await server.closed
  throw new Error(`code-server ended:\n${server.output.stderr}`)
}
