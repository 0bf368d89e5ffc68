import { posix } from "node:path"
import { minimatch } from "minimatch"
import { LOCKS } from "package-manager-detector/constants"
import { messageOf } from "../../base/errors"
import { isWithin } from "../../base/files/paths"
import { LIMITS } from "../../base/limits"
import type { Check } from "../../protocol/checks"
import { stringsOf, tableOf } from "../shared/manifests"
import { dirsOf, joinDir, NATIVE_LANGUAGES, readText, relativeTo, upFrom } from "../shared/packages"
import { setOf } from "../shared/path-index"
import type { Package, Project } from "../toolchain"
import { LANGUAGES } from "./files"
import { parseManifest, scriptsOf } from "./scripts"

interface PackageJson {
  dir: string
  json: Record<string, unknown>
  workspaces: string[]
  error?: string
}
type Scripts = Map<string, string>

const MANAGERS = ["npm", "pnpm", "yarn", "bun"]
const DEPENDENCY_FIELDS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]
const PLACEHOLDER = /^echo\s+["']?(Error: )?no tests? specified["']?(\s*(&&|;)\s*exit \d)?$/i
const DOES_NOTHING = /^(echo\b[^$`]*|true|:|exit( 0)?)$/
const FAN_OUT = [
  /^npm\b.*\s(--workspaces?|-ws?)\b/,
  /^(pnpm|bun)\b.*\s(-r|--recursive|recursive|--filter|-F|--workspaces)\b/,
  /^yarn workspaces?\s/,
  /^((npx|bunx|yarn|pnpm( exec)?) )?(turbo|lerna|nx|wsrun|lage|rush|moon)\s/,
]
/** Fan-outs that can check a package which declares no script. */
const OWN_COMMAND = /\b(nx|moon|exec)\s/

async function readManifest(project: Project, dir: string, paths: Set<string>): Promise<PackageJson> {
  const workspaces = paths.has(posix.join(dir, "pnpm-workspace.yaml")) ? await pnpmWorkspaces(project, dir) : []
  if (!paths.has(posix.join(dir, "package.json"))) return { dir, json: {}, workspaces }
  const text = await readText(project, dir, "package.json")
  try {
    const json = parseManifest(text)
    workspaces.push(...stringsOf(json.workspaces), ...stringsOf(tableOf(json.workspaces).packages))
    return { dir, json, workspaces }
  } catch (error) {
    return { dir, json: {}, workspaces, error: messageOf(error) }
  }
}

async function pnpmWorkspaces(project: Project, dir: string) {
  const whole = await readText(project, dir, "pnpm-workspace.yaml")
  // Catalogs can make the file large, and the parser is quadratic on some texts.
  const text = whole.length > LIMITS.workspaceList ? (/^packages:.*(\r?\n(?![a-z]).*)*/m.exec(whole)?.[0] ?? "") : whole
  if (text.length > LIMITS.workspaceList) return []
  // Few projects need this parser, and it is slow to load.
  const { parse } = await import("yaml")
  try {
    return stringsOf(tableOf(parse(text, { logLevel: "error", uniqueKeys: false, prettyErrors: false })).packages)
  } catch {
    return []
  }
}

function isMember(root: PackageJson, dir: string) {
  if (root.dir === dir || !isWithin(root.dir, dir)) return false
  const matches = (glob: string) => minimatch(relativeTo(root.dir, dir), joinDir(".", glob))
  const excluded = root.workspaces.some((glob) => glob.startsWith("!") && matches(glob.slice(1)))
  return !excluded && root.workspaces.some((glob) => !glob.startsWith("!") && matches(glob))
}

function managerOf(dir: string, manifests: Map<string, PackageJson>, paths: Set<string>) {
  for (const folder of upFrom(dir)) {
    const declared = manifests.get(folder)?.json.packageManager
    const locked = Object.entries(LOCKS).filter(([lock]) => paths.has(posix.join(folder, lock)))
    const candidates = [typeof declared === "string" ? declared.split("@")[0] : "", ...locked.map(([, name]) => name)]
    const manager = candidates.find((name) => name && MANAGERS.includes(name))
    if (manager) return manager
  }
  return "npm"
}

export async function managerOfFolder(project: Project, dir: string) {
  const paths = setOf(project.paths)
  const manifests = await Promise.all(upFrom(dir).map((folder) => readManifest(project, folder, paths)))
  return managerOf(dir, new Map(manifests.map((manifest) => [manifest.dir, manifest])), paths)
}

function chooseScripts(scripts: Scripts) {
  const declared = (name: string) => {
    const script = scripts.get(name)?.trim()
    return Boolean(script && !PLACEHOLDER.test(script))
  }
  if (declared("verify")) return ["verify"]
  const main = ["test", "typecheck"].filter(declared)
  return main.length > 0 ? main : ["check", "lint", "build"].filter(declared).slice(0, 1)
}

/** The commands that a script comes down to, through its hooks and the sibling scripts that it calls. */
function commandsOf(scripts: Scripts, name: string, seen = new Set<string>()): string[] {
  if (seen.has(name)) return []
  seen.add(name)
  return [`pre${name}`, name, `post${name}`]
    .flatMap((step) => scripts.get(step)?.split(/&&|\|\||[;&|]/) ?? [])
    .map((command) => command.trim().replace(/^(cross-env\s+)?(\w+=\S*\s+)*/, ""))
    .filter(Boolean)
    .flatMap((command) => {
      // `bun test` is a runner, whatever the scripts are called.
      const called = /^(?:npm|pnpm|yarn|bun(?!\s+test$))\s+(?:run\s+)?(\S+)$/.exec(command)?.[1]
      return called && scripts.has(called) ? commandsOf(scripts, called, seen) : [command]
    })
}

function dependenciesOf({ dir, json }: PackageJson, dirsByName: Map<unknown, string[]>) {
  return DEPENDENCY_FIELDS.flatMap((field) => Object.entries(tableOf(json[field]))).flatMap(([name, range]) => {
    const path = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(String(range))?.[1]
    const alias = /^workspace:(@?[^@]+)@/.exec(String(range))?.[1]
    return path ? [joinDir(dir, path)] : (dirsByName.get(alias ?? name) ?? [])
  })
}

function adviceFor({ dir, error }: PackageJson, scripts: Scripts) {
  const file = posix.join(dir, "package.json")
  if (error) return `${file} is not valid JSON (${error}). Mend it so that its scripts can run.`
  if (scripts.get("test")?.trim())
    return `The "test" script in ${file} is a placeholder. Replace it with a real one, such as "node --test".`
  return `Add a "test" or "verify" script to ${file}, such as "node --test".`
}

export function scriptCheck(dir: string, manager: string, name: string, extra: string[] = []): Check {
  const separator = manager === "npm" && extra.length > 0 ? ["--"] : []
  return {
    id: [`${dir}:${manager}:${name}`, ...extra].join(" "),
    command: manager,
    args: ["run", name, ...separator, ...extra],
    dir,
    ecosystem: "node",
    runsTests: name === "test" || name === "verify",
  }
}

function toPackage(project: Project, manifest: PackageJson, manager: string, hasAddon: boolean): Package {
  const { dir } = manifest
  const scripts = scriptsOf(manifest.json)
  const names = chooseScripts(scripts)
  const isIdle = (name: string) => commandsOf(scripts, name).every((command) => DOES_NOTHING.test(command))
  const checks = names.map((name) => ({
    ...scriptCheck(dir, manager, name),
    ...(isIdle(name) && { runsTests: false }),
  }))
  const commands = names.map((name) => commandsOf(scripts, name))
  const fansOut = (command: string) => FAN_OUT.some((pattern) => pattern.test(command))
  // One that also builds the packages, or runs their other scripts, does more than their own checks.
  const onlyRepeats = (name: string, own: string[] = []) =>
    own.every((command) => fansOut(command) && (own.length === 1 || command.split(" ").includes(name)))
  const text = commands.flat().join("\n")
  return {
    dir,
    ecosystem: "node",
    languages: [...Object.keys(LANGUAGES), ...project.languagesCheckedBy(text), ...(hasAddon ? NATIVE_LANGUAGES : [])],
    checks,
    fanOut: checks.filter((_, index) => onlyRepeats(names[index] ?? "", commands[index])),
    onlyDelegates: commands.flat().every(fansOut) && !OWN_COMMAND.test(text),
    advice: checks.length === 0 ? adviceFor(manifest, scripts) : undefined,
    broken: manifest.error !== undefined,
  }
}

const discovered = new WeakMap<Project, Promise<Package[]>>()

export function discover(project: Project): Promise<Package[]> {
  const packages = discovered.get(project) ?? findPackages(project)
  discovered.set(project, packages)
  return packages
}

export const membersOf = async (project: Project, dir: string) =>
  (await discover(project)).find((pkg) => pkg.dir === dir)?.members ?? []

async function findPackages(project: Project): Promise<Package[]> {
  const paths = setOf(project.paths)
  const manifests = new Map<string, PackageJson>()
  const dirs = dirsOf(project.own(/(^|\/)(package\.json|pnpm-workspace\.yaml)$/))
  const roots: PackageJson[] = []
  for (const dir of dirs.sort((a, b) => upFrom(a).length - upFrom(b).length)) {
    if (project.isSample(dir) && !roots.some((root) => isMember(root, dir))) continue
    const manifest = await readManifest(project, dir, paths)
    manifests.set(dir, manifest)
    if (manifest.workspaces.length > 0) roots.push(manifest)
  }

  const all = [...manifests.values()]
  const members = new Map(roots.map((root) => [root, all.filter(({ dir }) => isMember(root, dir))]))
  const linked = new Set([...roots, ...[...members.values()].flat()])
  const dirsByName = new Map<unknown, string[]>()
  for (const { dir, json } of linked) dirsByName.set(json.name, [...(dirsByName.get(json.name) ?? []), dir])

  return all.map((manifest) => {
    const hasAddon = ["binding.gyp", "CMakeLists.txt"].some((name) => paths.has(posix.join(manifest.dir, name)))
    return {
      ...toPackage(project, manifest, managerOf(manifest.dir, manifests, paths), hasAddon),
      // Outside a workspace, a name stands for the registry's copy.
      dependsOn: dependenciesOf(manifest, linked.has(manifest) ? dirsByName : new Map<unknown, string[]>()),
      members: members.get(manifest)?.map(({ dir }) => dir),
    }
  })
}
