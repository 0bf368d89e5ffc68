import { existsSync, mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import { startProcess } from "../process"
import { installExtension, makeProfile } from "./profile"

const uriPath = (path) => decodeURIComponent(pathToFileURL(path).pathname)

const NEEDED_BUILT_INS = [
  ...["theme-defaults", "theme-seti"],
  ...["json", "json-language-features", "markdown-basics", "markdown-language-features"],
]

/** The flags that leave out some ninety built-in extensions, where it is known which folder holds them. */
function fewBuiltIns([, entry = ""], dir) {
  const [all, few] = [join(entry, "../../../lib/vscode/extensions"), join(dir, "built-in")]
  if (!existsSync(all)) return []
  mkdirSync(few)
  for (const name of NEEDED_BUILT_INS) symlinkSync(join(all, name), join(few, name))
  return ["--builtin-extensions-dir", few]
}

/** Serves `target` (a folder or a .code-workspace file) on loopback, from a new profile below `dir`. */
export async function startCodeServer({
  command,
  dir,
  target,
  vsix,
  settings,
  env: given,
  password,
  trusted = true,
  lean = false,
}) {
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
    ...(lean ? fewBuiltIns(command, dir) : []),
  ]
  const server = startProcess(program, [...args, ...flags], { env })
  const [, origin] = await server.waitForOutput(/HTTP server listening on (http:\/\/[\d.:]+)\//, 60_000)
  const kind = target.endsWith(".code-workspace") ? "workspace" : "folder"
  return { ...server, url: `${origin}/?${kind}=${encodeURIComponent(uriPath(target))}` }
}
