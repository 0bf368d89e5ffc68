/**
 * The check runs as it is, with a stand-in for `go` on PATH that keeps each test binary with its arguments and
 * variables. A break then starts those binaries again, whatever script made them, and builds nothing.
 */
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises"
import { delimiter, join, posix, relative } from "node:path"
import { once, uniq } from "es-toolkit"
import { digest } from "../../../base/hash"
import { groupBy } from "../../../base/lists"
import { type Check, commandLine, type Environment } from "../../../protocol/checks"
import type { GradedCopy, SomeOptions, TestCommands } from "../../grading"
import { relativeTo, upFrom } from "../../shared/packages"
import { BINARY_VARIABLE, moduleOf, partsOfKey, RUNTIME_FOLDER, runtimeSource } from "./runtime"

/** They would find fault with the probes. Tests still get Go's own tools, which `go test` puts first on PATH. */
const LINTERS = ["gofmt", "gofumpt", "goimports", "golangci-lint", "golint", "revive", "staticcheck"]
/** These name files in a folder that goes when `go test` ends. */
const PASSING_FLAG = /^-test\.(testlogfile|gocoverdir|outputdir|\w*profile|trace)=/
const MAY_BE_LEFT_OUT = /^\/\/(go:build| \+build) /m

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`
const toolsOf = ({ harness }: GradedCopy) => join(harness.folder, "go-tools")
/** While this file exists, it names the folder in which binaries are kept. */
const pointerOf = (copy: GradedCopy) => join(toolsOf(copy), "keep-in")

async function writeStandIns(copy: GradedCopy, go: string) {
  const [tools, pointer] = [toolsOf(copy), quoted(pointerOf(copy))]
  const scripts = {
    ...Object.fromEntries(LINTERS.map((name) => [name, "exit 0"])),
    go: `case "$1 $2" in
  "vet "* | "fmt "*) exit 0 ;;
  "test -C"*) ;;
  "test "*) shift; exec ${quoted(go)} test -vet=off -exec=parallax-keep "$@" ;;
esac
exec ${quoted(go)} "$@"`,
    "parallax-keep": `if [ -f ${pointer} ]; then
  kept=$(mktemp -d "$(cat ${pointer})/XXXXXX") && cp "$1" "$kept/" && export -p >"$kept/env" &&
    printf '%s\\0' "$PWD" "\${1##*/}" "$@" >"$kept/words" || exit 70
fi
export ${BINARY_VARIABLE}="$$ $PWD"
exec "$@"`,
  }
  await mkdir(tools)
  for (const [name, text] of Object.entries(scripts))
    await writeFile(join(tools, name), `#!/bin/sh\n${text}\n`, { mode: 0o755 })
}

export async function prepare(copy: GradedCopy): Promise<Environment> {
  for (const path of copy.instrumented) {
    const folder = join(copy.path, (await moduleOf(path, copy.files)).dir, RUNTIME_FOLDER)
    await mkdir(folder, { recursive: true })
    await writeFile(join(folder, "grading.go"), runtimeSource(copy.harness))
  }
  const go = await copy.findProgram("go")
  if (!go || process.platform === "win32") return {}
  await writeStandIns(copy, go)
  return { PATH: [toolsOf(copy), copy.env.PATH].join(delimiter) }
}

/** Compiles the instrumented packages and names every error, so that all wrong guesses of a package go at once. */
async function buildsFor(check: Check, commands: string, { instrumented, files }: GradedCopy): Promise<Check[]> {
  const tags = [...commands.matchAll(/-tags[= ]+(?:["']([\w,. ]+)["']|([\w,.]+))/g)].flatMap(([, several, one]) =>
    (several ?? one ?? "").split(/[, ]+/),
  )
  const flags = ["-gcflags=-e", "-o", process.platform === "win32" ? "NUL" : "/dev/null"]
  if (tags.length > 0) flags.push(`-tags=${uniq(tags).join()}`)
  const packages = await Promise.all(
    instrumented.map(async (path) => {
      const { dir } = await moduleOf(path, files)
      // Only a pattern may match no file, as that of a package for another system does.
      const isOptional = posix.basename(path).includes("_") || MAY_BE_LEFT_OUT.test((await files.read(path)) ?? "")
      return { dir, pattern: `./${relativeTo(dir, posix.dirname(path))}${isOptional ? "/..." : ""}` }
    }),
  )
  return [...groupBy(packages, ({ dir }) => dir)].map(([dir, own]) => {
    const args = ["build", ...flags, ...uniq(own.map(({ pattern }) => pattern))]
    return { id: check.id, command: "go", args, dir, ecosystem: "go", runsTests: false }
  })
}

interface Binary {
  /** That of its package, in which it runs. */
  folder: string
  program: string
  args: string[]
  variables: string
}

async function binariesIn(store: string): Promise<Binary[]> {
  const binaries = (await readdir(store)).map(async (name) => {
    const words = await readFile(join(store, name, "words"), "utf8").catch(() => null)
    if (words === null) return []
    const [folder = "", program = "", , ...given] = words.split("\0").slice(0, -1)
    const args = given.filter((arg) => !PASSING_FLAG.test(arg)).map((arg) => arg.replace("v=test2json", "v=true"))
    return { folder, program: join(store, name, program), args, variables: join(store, name, "env") }
  })
  return (await Promise.all(binaries)).flat().sort((a, b) => a.folder.localeCompare(b.folder))
}

/** Ends as `go test` ends a package, so that the output reads the same. */
function lineFor({ folder, program, args, variables }: Binary, flags: string[], from: string) {
  const name = quoted(relative(from, folder).replace(/\s/g, "_") || ".")
  const start = `export ${BINARY_VARIABLE}="$$ $PWD"; exec "$@"`
  const command = ["sh", "-c", start, "sh", program, ...flags, ...args].map(quoted).join(" ")
  return `if (. ${quoted(variables)}; cd ${quoted(folder)} && exec ${command})
then printf 'ok  \\t%s\\t0s\\n' ${name}; else printf 'FAIL\\t%s\\t0s\\n' ${name}; code=1; fi`
}

function scriptFor(
  binaries: Binary[],
  keys: string[] | null,
  { stopsEarly, withNeighbours }: SomeOptions,
  from: string,
) {
  const wanted = keys && groupBy(keys.map(partsOfKey), ({ folder }) => folder)
  const lines = binaries.flatMap((binary) => {
    const tests = wanted ? wanted.get(binary.folder)?.map(({ test }) => test) : [""]
    if (!tests) return []
    // A filter of the check's own comes later, and wins.
    const flags = withNeighbours || tests.includes("") ? [] : [`-test.run=^(${tests.join("|")})$`]
    if (!stopsEarly) return lineFor(binary, flags, from)
    return [lineFor(binary, [...flags, "-test.failfast"], from), "[ $code = 0 ] || exit 1"]
  })
  return ["code=0", ...lines, "exit $code"].join("\n")
}

export async function commandsFor(check: Check, copy: GradedCopy, recipes: string): Promise<TestCommands | null> {
  const isDirect = check.command === "go" && check.args[0] === "test"
  const isInModule = upFrom(check.dir).some((dir) => copy.files.paths.includes(posix.join(dir, "go.mod")))
  const isScript = ["make", "just", "configured"].includes(check.ecosystem)
  const commands = `${commandLine(check)}\n${recipes}`
  if (!(isScript && isInModule) && !/\b(go test|gotestsum)\b/.test(commands)) return null

  // A script may set tags that the builds know nothing of.
  const compiling = { builds: await buildsFor(check, commands, copy), compilesBetweenTests: true }
  if (!copy.env.PATH?.includes(toolsOf(copy)))
    return { ...compiling, all: isDirect ? { ...check, args: check.args.toSpliced(1, 0, "-vet=off") } : check }
  const store = await mkdtemp(join(toolsOf(copy), "kept-"))
  await writeFile(pointerOf(copy), store)
  const kept = once(() => rm(pointerOf(copy), { force: true }).then(() => binariesIn(store)))
  return {
    ...compiling,
    all: check,
    async some(keys, options) {
      const binaries = await kept()
      const isKept = (key: string) => binaries.some(({ folder }) => folder === partsOfKey(key).folder)
      // A script may do more than start the binaries.
      if (keys ? !keys.every(isKept) : !isDirect || binaries.length === 0) return null
      // As an argument, the script of a large module would be too long.
      const text = scriptFor(binaries, keys, options, join(copy.path, check.dir))
      const script = join(store, `${digest(text)}.sh`)
      await writeFile(script, text)
      return [{ id: check.id, command: "sh", args: [script], dir: check.dir, ecosystem: "go", runsTests: true }]
    },
  }
}
