import { mkdir, symlink } from "node:fs/promises"
import { basename, delimiter, join } from "node:path"
import { compact, uniq } from "es-toolkit"
import { execa } from "execa"
import * as z from "zod"
import { linkFolder } from "../../base/files/links"
import type { Environment } from "../../protocol/checks"
import type { Copying, ReadyCopy } from "../surroundings"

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

async function askForImportRoots(copy: ReadyCopy, cwd: string) {
  const { check, env, launcher } = copy
  const python = await copy.findProgram(
    /^python[\d.]*(\.exe)?$/.test(basename(check.command)) ? check.command : "python",
  )
  if (!python) return null
  const options = { cwd, env, extendEnv: false, reject: false, timeout: 20_000, stdin: "ignore" } as const
  const { program, args } = await launcher.wrap({ program: python, args: ["-c", ASK_PYTHON] })
  const answer = await execa(program, args, options)
  // Without the answer, the run could load the user's code in place of the copy's.
  if (answer.timedOut || launcher.ownFault?.test(answer.stderr))
    throw new Error(`${python} did not say where it finds packages. ${answer.stderr}`)
  return answer.failed
    ? null
    : ImportRoots.parse(JSON.parse(answer.stdout.slice(answer.stdout.lastIndexOf('{"paths"'))))
}

/** Editable installs point at the user's tree. PYTHONPATH comes before them, so it can put the copy in their place. */
async function editablePaths(copy: ReadyCopy) {
  const links = await copy.ownFolder("python")
  const roots = await askForImportRoots(copy, links)
  if (!roots) return []
  const paths = await Promise.all(roots.paths.map((path) => copy.contentInCopy(path)))
  for (const [name, path] of Object.entries(roots.packages)) {
    const folder = await copy.contentInCopy(path.replace(/[\\/]__init__\.py$/, ""))
    const file = await copy.contentInCopy(path.replace(/(\.py)?$/, ".py"))
    const link = join(links, ...name.split("."))
    await mkdir(join(link, ".."), { recursive: true })
    if (folder && !folder.endsWith(".py")) await linkFolder(folder, link)
    else if (file) await symlink(file, `${link}.py`).catch(() => paths.push(join(file, "..")))
    if (folder ?? file) paths.push(links)
  }
  return uniq(compact(paths))
}

export const copy: Copying = {
  settingNames: /^(_?version|local_settings)\.py$/,
  pathVariables: ["PYTHONPATH", "VIRTUAL_ENV"],
  optionVariables: ["PYTHONPATH", "PYTEST_ADDOPTS"],
  // Left alone, uv would reinstall the linked dependencies for the copy's path.
  variables: { UV_NO_SYNC: "1", PYTHONDONTWRITEBYTECODE: "1" },
  async afterFiles(copy) {
    const env: Environment = {}
    // uv does not start without a cache that it can write to.
    if (copy.isConfined && !(await copy.canWriteCache("UV_CACHE_DIR"))) env.UV_CACHE_DIR = join(copy.temp, "uv")
    const mayImportProject =
      copy.has(/(^|\/)(pyproject\.toml|setup\.(py|cfg))$/) || (copy.check.ecosystem === "python" && copy.has(/^src\//))
    const editable = mayImportProject ? await editablePaths(copy) : []
    if (editable.length > 0) env.PYTHONPATH = compact([copy.env.PYTHONPATH, ...editable]).join(delimiter)
    return env
  },
}
