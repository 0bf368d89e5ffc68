import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { dirsOf, groupByOwner, joinDir, NATIVE_LANGUAGES, readText, relativeTo, upFrom } from "../shared/packages"
import { setOf } from "../shared/path-index"
import type { Package, Project } from "../toolchain"

const SPEC = /^spec\/.*_spec\.rb$/
const TEST = /^test\/(.*\/)?(test_(?!helper\.)[^/]*|[^/]*_test)\.rb$/
const TEST_TASK =
  /\bTestTask\.(?:new|create)\b[ (]*(?::(\w+)|["'](\w+)["']|(\w+):)?|\btask[ (]+[:"']?(test|spec)\b(?![:.-]\w)/g

/** Without --build-all, a file task trusts time stamps. */
const rake = (task: string) => ["rake", "--build-all", task]

/** What `rake test` does, for a project with no such task. */
const loadAll = (folder: string, glob: string) => [
  ...["ruby", "-Ilib", `-I${folder}`, "-e"],
  `Dir["./${folder}/**/${glob}.rb"].sort.each { |file| require file }`,
]

async function specsUseMinitest(project: Project, dir: string, specs: string[]) {
  const texts = await Promise.all(
    ["spec/spec_helper.rb", ...specs.slice(0, 1)].map((one) => readText(project, dir, one)),
  )
  return texts.some((text) => /^\s*require\W+minitest/m.test(text))
}

async function commandsFor(project: Project, dir: string, paths: string[]) {
  const specs = paths.filter((path) => SPEC.test(path))
  const hasTests = paths.some((path) => TEST.test(path))
  const areMinitest = specs.length > 0 && (await specsUseMinitest(project, dir, specs))
  const commands = specs.length > 0 && !areMinitest ? [["rspec"]] : []
  if (hasTests && setOf(project.paths).has(posix.join(dir, "bin/rails")))
    return [...commands, ["ruby", "bin/rails", "test"]]

  const rakefile = (await readText(project, dir, "Rakefile")).replace(/^\s*#.*/gm, "")
  const tasks = [...rakefile.matchAll(TEST_TASK)].map((match) => match.slice(1).find(Boolean) ?? "test")
  const hasTestTask = tasks.includes("test")
  if (hasTestTask && (hasTests || areMinitest || specs.length === 0)) commands.push(rake("test"))
  else if (hasTests) commands.push(loadAll("test", "{test_*,*_test}"))
  if (areMinitest && tasks.includes("spec")) commands.push(rake("spec"))
  else if (areMinitest && !hasTestTask) commands.push(loadAll("spec", "*_spec"))
  return commands
}

export async function discover(project: Project): Promise<Package[]> {
  const sources = project.own(/\.rb$/)
  if (sources.length === 0) return []
  const marked = dirsOf(project.own(/(^|\/)(Gemfile|Rakefile|\.rspec|[^/]+\.gemspec)$/))
  const dirs = [...new Set([".", ...marked.filter((dir) => !project.isSample(dir))])]
  const has = (dir: string, name: string) => setOf(project.paths).has(posix.join(dir, name))
  const packages: Package[] = []
  for (const [dir, owned] of groupByOwner(dirs, sources)) {
    const paths = owned.map((path) => relativeTo(dir, path))
    const commands = await commandsFor(project, dir, paths)
    if (commands.length === 0 && (paths.length === 0 || !marked.includes(dir))) continue
    const usesBundler = upFrom(dir).some((folder) => has(folder, "Gemfile"))
    const checks = commands.map((words): Check => {
      const [command = "", ...args] = usesBundler ? ["bundle", "exec", ...words] : words
      const name = [words[0], ...words.flatMap((word) => /^(?:-I)?(spec|test)$/.exec(word)?.[1] ?? [])].join(":")
      return { id: `${dir}:ruby:${name}`, command, args, dir, ecosystem: "ruby", runsTests: true }
    })
    const gemfile = await readText(project, dir, "Gemfile")
    const linked = [...gemfile.matchAll(/(?:\bpath:|:path *=>) *["']([^"']+)/g)]
    packages.push({
      dir,
      ecosystem: "ruby",
      languages: ["ruby", ...(paths.some((path) => path.endsWith("extconf.rb")) ? NATIVE_LANGUAGES : [])],
      checks,
      dependsOn: linked.map((match) => joinDir(dir, match[1] ?? "")),
      advice:
        checks.length === 0 ? `Add tests to ${posix.join(dir, "spec")} or ${posix.join(dir, "test")}.` : undefined,
    })
  }
  return packages
}
