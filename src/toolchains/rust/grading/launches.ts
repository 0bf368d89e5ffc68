/** What the runner noted about one start of a test binary. */
import { readFile } from "node:fs/promises"
import { basename, join, posix, relative, sep } from "node:path"
import type { GradedCopy } from "../../grading"
import { documentedAt } from "../doctests"

export interface Launch {
  args: string[]
  isDoctest: boolean
  /** The line with which cargo announces the binary, or else the name of a doctest that prints none. */
  title: string
}

/** Rustdoc names the function of a doctest after its file and line. */
const DOCTEST_FUNCTION = /_doctest_main_(\w+?_rs)_(\d+)_\d/
const HOLDS_MANY = "RUSTDOC_DOCTEST_RUN_NB_TEST"

async function doctestTitle(program: string, { path: root, files }: GradedCopy) {
  const symbols = await readFile(program, "latin1")
  if (symbols.includes(HOLDS_MANY)) return "   Doc-tests together"
  const [, file = "?", line = "1"] = DOCTEST_FUNCTION.exec(symbols) ?? []
  const path = files.paths.find((one) => `_${one.replace(/\W/g, "_")}`.endsWith(`_${file}`))
  if (!path) return "doctest"
  // Switches have moved the lines.
  const text = await readFile(join(root, path), "utf8")
  return `${path} - ${documentedAt(path, text, Number(line))} (line ${line})`
}

function binaryTitle(program: string, cwd: string, { path, files }: GradedCopy) {
  const name = basename(program).replace(/-\w+(\.exe)?$/, "")
  const tests = posix.join(relative(path, cwd).replaceAll(sep, "/"), "tests")
  const isOfBinary = (file: string) => [`${name}.rs`, `${name}/main.rs`].includes(file.replaceAll("-", "_"))
  const file = files.paths.find((one) => one.startsWith(`${tests}/`) && isOfBinary(one.slice(tests.length + 1)))
  return `     Running ${file ? join(path, file) : "unittests src"} (${name})`
}

/** Null for one that cannot be run again without cargo. */
export async function readLaunch(folder: string, copy: GradedCopy): Promise<Launch | null> {
  const noted = (name: string) => readFile(join(folder, name), "utf8")
  const program = await noted("program").catch(() => null)
  if (program === null) return null
  const args = (await noted("args")).split("\0").filter(Boolean)
  const kept = join(folder, basename(program))
  const isDoctest = program === kept
  const title = isDoctest ? await doctestTitle(kept, copy) : binaryTitle(program, await noted("cwd"), copy)
  return { args, isDoctest, title }
}
