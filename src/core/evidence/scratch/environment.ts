import { lstat, mkdir, realpath, symlink } from "node:fs/promises"
import { basename, delimiter, isAbsolute, join, relative, sep } from "node:path"
import { execa } from "execa"
import * as z from "zod"
import type { Check, Environment } from "../../../protocol/checks"
import { findProgram } from "../../checks/program"
import type { Launcher } from "../../checks/run"
import type { Installed } from "./installed"
import { inCopy, linkFolder, type Twin } from "./links"

const ASK_PYTHON = `
import json, sys
packages = {}
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        packages.update(getattr(module, "MAPPING", {}))
for finder in sys.meta_path:
    packages.update(getattr(finder, "_redirections", {}))
print(json.dumps({"paths": [path for path in sys.path if path], "packages": packages}))
`
const ImportRoots = z.object({ paths: z.array(z.string()), packages: z.record(z.string(), z.string()) })

/** The copy's version of a path into the project's content. Installed things and outside paths have none. */
async function contentInCopy(twin: Twin, installed: Installed, path: string) {
  if (!isAbsolute(path)) return null
  const copied = inCopy(twin, await realpath(path).catch(() => path))
  if (!copied) return null
  const inside = `${relative(twin.copy, copied).replaceAll(sep, "/")}/`
  if (installed.virtualenvs.some((dir) => inside.startsWith(`${dir}/`))) return null
  return (await lstat(copied).catch(() => null)) && copied
}

function interpreter({ root }: Twin, check: Check, env: Environment) {
  const command = /^python[\d.]*(\.exe)?$/.test(basename(check.command)) ? check.command : "python"
  return findProgram({ ...check, command }, { cwd: join(root, check.dir), dependenciesRoot: root, env }).catch(
    () => null,
  )
}

/** Editable installs point at the user's tree. PYTHONPATH comes before them, so it can put the copy in their place. */
export async function editablePaths(
  twin: Twin,
  installed: Installed,
  check: Check,
  { env, spare, launcher }: { env: Environment; spare: string; launcher: Launcher },
) {
  const paths: string[] = []
  const python = await interpreter(twin, check, env)
  if (!python) return paths
  const options = { cwd: spare, env, extendEnv: false, reject: false, timeout: 20_000, stdin: "ignore" } as const
  const { program, args } = await launcher.wrap({ program: python, args: ["-c", ASK_PYTHON] })
  const answer = await execa(program, args, options)
  // Without the answer, the run could load the user's code in place of the copy's.
  if (answer.timedOut || launcher.ownFault?.test(answer.stderr))
    throw new Error(`${python} did not say where it finds packages. ${answer.stderr}`)
  if (answer.failed) return paths
  const roots = ImportRoots.parse(JSON.parse(answer.stdout.slice(answer.stdout.lastIndexOf('{"paths"'))))
  for (const path of roots.paths) paths.push((await contentInCopy(twin, installed, path)) ?? "")
  for (const [name, path] of Object.entries(roots.packages)) {
    const folder = await contentInCopy(twin, installed, path.replace(/[\\/]__init__\.py$/, ""))
    const file = await contentInCopy(twin, installed, path.replace(/(\.py)?$/, ".py"))
    const link = join(spare, ...name.split("."))
    await mkdir(join(link, ".."), { recursive: true })
    if (folder && !folder.endsWith(".py")) await linkFolder(folder, link)
    else if (file) await symlink(file, `${link}.py`).catch(() => paths.push(join(file, "..")))
    if (folder ?? file) paths.push(spare)
  }
  return [...new Set(paths.filter(Boolean))]
}

/** The agent's environment, with everything that leads to the project's content leading to the copy. */
export async function scratchEnvironment(twin: Twin, installed: Installed, given: Environment) {
  const env: Environment = {}
  for (const [name, value] of Object.entries(given)) {
    if (value === undefined) continue
    const isProjectPath =
      !/^(HOME|USERPROFILE)$/i.test(name) && (value.includes(twin.root) || /^((PYTHON)?PATH|VIRTUAL_ENV)$/i.test(name))
    const parts = isProjectPath ? value.split(delimiter) : []
    const moved = await Promise.all(
      parts.map(
        async (part) => (await contentInCopy(twin, installed, part)) ?? (isAbsolute(part) ? twin.locate(part) : part),
      ),
    )
    env[name] = isProjectPath ? moved.join(delimiter) : value
  }
  // Left alone, uv and pnpm would reinstall the linked dependencies for the copy's path.
  Object.assign(env, { UV_NO_SYNC: "1", pnpm_config_verify_deps_before_run: "false", PYTHONDONTWRITEBYTECODE: "1" })
  return env
}

export function withPythonPath(env: Environment, more: string[]): Environment {
  const paths = [env.PYTHONPATH, ...more].filter(Boolean)
  return paths.length > 0 ? { ...env, PYTHONPATH: paths.join(delimiter) } : env
}
