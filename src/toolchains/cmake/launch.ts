/** Builds from nothing in a private folder, so that no old object file counts and the user's build stays as it is. */
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises"
import { availableParallelism } from "node:os"
import { join, resolve } from "node:path"
import type { Check } from "../../protocol/checks"
import { JSON_FORMAT, listOf, readTable, tableOf } from "../shared/manifests"
import type { Launch, LaunchPlace } from "../running"
import { commandsIn, unquoted } from "./commands"
import { readReports } from "./report"

const BUILDS_TESTS = /^(\w+_)?(BUILD|ENABLE|WITH)_(UNIT_?)?TEST(S|ING)?$|^[A-Z\d]+_(UNIT_?)?TEST(S|ING)?$/i
/** Generators with several configurations need one named. The others ignore it. */
const CONFIGURATION = "Debug"
/** CTest would cut the output in which a program names its cases. */
const KEPT_OUTPUT = String(4 * 2 ** 20)
/** CMake replaces this file, unless only a subfolder enables testing. */
const TESTS_OF_SUBFOLDERS = `file(GLOB lists "*/CTestTestfile.cmake")
foreach(list \${lists})
  get_filename_component(folder "\${list}" DIRECTORY)
  subdirs("\${folder}")
endforeach()
`

const textAt = (...path: string[]) => readFile(join(...path), "utf8").catch(() => "")
const namesIn = (...path: string[]) => readdir(join(...path)).catch((): string[] => [])

async function testOptions(cwd: string) {
  const options = commandsIn(await textAt(cwd, "CMakeLists.txt")).filter(({ name }) => name.endsWith("option"))
  const names = options.map(({ args }) => unquoted(args[0])).filter((name) => BUILDS_TESTS.test(name))
  return [...new Set(["BUILD_TESTING", ...names])].map((name) => `-D${name}=ON`)
}

async function defaultPreset(cwd: string) {
  const presets = listOf(readTable(JSON_FORMAT, await textAt(cwd, "CMakePresets.json")).configurePresets).map(tableOf)
  return presets.some(({ name, hidden }) => name === "default" && !hidden) ? ["--preset", "default"] : []
}

/** A scratch copy has no network, so it takes what FetchContent downloaded for a build of the user's. */
async function downloadedSources(dir: string) {
  const sources = new Map<string, string>()
  const builds = ["build", "out/build"].map(async (top) => (await namesIn(dir, top)).map((name) => join(top, name)))
  for (const build of [...(await Promise.all(builds)).flat(), ...(await namesIn(dir))]) {
    for (const name of await namesIn(dir, build, "_deps")) {
      if (name.endsWith("-src")) sources.set(name.slice(0, -"-src".length), join(dir, build, "_deps", name))
    }
  }
  return [...sources].map(([name, path]) => `-DFETCHCONTENT_SOURCE_DIR_${name.toUpperCase()}=${path}`)
}

export async function plan(check: Check, { cwd, dependenciesRoot, folder, reports }: LaunchPlace): Promise<Launch> {
  const build = join(folder, "build")
  const usersDir = resolve(dependenciesRoot, check.dir)
  const configure = [
    ...["-S", ".", "-B", build, "--no-warn-unused-cli"],
    ...(await defaultPreset(cwd)),
    ...(check.runsTests ? await testOptions(cwd) : []),
    ...(cwd === usersDir ? [] : await downloadedSources(usersDir)),
  ]
  const compile = ["--build", build, "--config", CONFIGURATION, "--parallel", String(availableParallelism())]
  if (!check.runsTests) return { steps: [{ command: "cmake", args: configure }], args: compile }

  await mkdir(build)
  await writeFile(join(build, "CTestTestfile.cmake"), TESTS_OF_SUBFOLDERS)
  return {
    steps: [configure, compile].map((args) => ({ command: "cmake", args })),
    args: [
      ...check.args,
      ...["--test-dir", build, "--build-config", CONFIGURATION, "--output-junit", join(reports, "ctest.xml")],
      ...["--test-output-size-passed", KEPT_OUTPUT, "--test-output-size-failed", KEPT_OUTPUT],
    ],
    read: readReports,
  }
}
