import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { startProcess } from "../process"
import { installExtension, makeProfile } from "./profile"

const uriPath = (path) => decodeURIComponent(pathToFileURL(path).pathname)

/** Serves `target` (a folder or a .code-workspace file) on loopback, from a new profile below `dir`. */
export async function startCodeServer({ command, dir, target, vsix, settings, env: given, password, trusted = true }) {
  const env = {
    ...given,
    ...(password && { PASSWORD: password }),
    EXTENSIONS_GALLERY: "{}",
    VSCODE_CLI: "1", // or the editor takes PATH from a login shell
  }
  const [program, ...args] = [...command, "--config", join(dir, "code-server.yaml"), ...makeProfile(dir, settings)]
  await installExtension([program, ...args], vsix, env)
  const flags = [
    ...["--bind-addr", "127.0.0.1:0", "--auth", password ? "password" : "none"],
    ...["--disable-telemetry", "--disable-update-check", "--disable-getting-started-override", "--disable-proxy"],
    ...(trusted ? ["--disable-workspace-trust"] : []),
  ]
  const server = startProcess(program, [...args, ...flags], { env })
  const [, origin] = await server.waitForOutput(/HTTP server listening on (http:\/\/[\d.:]+)\//, 60_000)
  const kind = target.endsWith(".code-workspace") ? "workspace" : "folder"
  return { ...server, url: `${origin}/?${kind}=${encodeURIComponent(uriPath(target))}` }
}
