import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { listOf, stringsOf, tableOf } from "../shared/manifests"
import { dirsOf, groupByOwner, joinDir, readText, relativeTo } from "../shared/packages"
import type { Package, Project } from "../toolchain"
import { readComposerJson, readScripts } from "./manifest"

const SETTINGS = /(^|\/)phpunit(\.dist)?\.xml(\.dist)?$/

function commandFor(manifest: string, hasSettings: boolean, tests: string[]) {
  const script = ["test", "tests"].find((name) => readScripts(manifest).commands.get(name))
  if (script) return ["composer", "run-script", "--timeout=0", script]
  // PHPUnit refuses to run the tests of a project that uses Pest.
  if (manifest.includes('"pestphp/pest"')) return []
  if (hasSettings) return ["phpunit"]
  const folder = ["tests", "test", "Tests"].find((name) => tests.some((path) => path.startsWith(`${name}/`)))
  return folder ? ["phpunit", folder] : []
}

export async function discover(project: Project): Promise<Package[]> {
  const sources = project.own(/\.php$/)
  if (sources.length === 0) return []
  const withSettings = dirsOf(project.own(SETTINGS))
  const marked = [...dirsOf(project.own(/(^|\/)composer\.json$/)), ...withSettings]
  const dirs = [...new Set([".", ...marked.filter((dir) => !project.isSample(dir))])]
  const packages: Package[] = []
  for (const [dir, paths] of groupByOwner(dirs, sources)) {
    const manifest = await readText(project, dir, "composer.json")
    const tests = paths.filter((path) => path.endsWith("Test.php")).map((path) => relativeTo(dir, path))
    const [command, ...args] = commandFor(manifest, withSettings.includes(dir), tests)
    if (!command && !marked.includes(dir)) continue
    const checks: Check[] = command
      ? [{ id: `${dir}:${command}:test`, command, args, dir, ecosystem: "php", runsTests: true }]
      : []
    const linked = listOf(readComposerJson(manifest).repositories).filter((one) => tableOf(one).type === "path")
    packages.push({
      dir,
      ecosystem: "php",
      languages: ["php"],
      checks,
      dependsOn: stringsOf(linked.map((one) => tableOf(one).url))
        .map((url) => joinDir(dir, url))
        .flatMap((url) => dirs.filter((other) => other === url || posix.join(other, "../*") === url)),
      advice: command ? undefined : `Add a "test" script to ${posix.join(dir, "composer.json")}, such as "phpunit".`,
    })
  }
  return packages
}
