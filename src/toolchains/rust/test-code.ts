import { posix } from "node:path"
import type { SourceEdit, SourceSplit, TestCode } from "../test-code"
import type { ProjectFiles } from "../toolchain"
import { withRustExamples } from "./doctests"
import { rustTestModules, rustTests, withRustTests } from "./inline-tests"
import { suppressions, syntax } from "./test-syntax"

const RUST = /\.rs$/

/** Whether a Rust file, or a folder around it, is pulled in by `#[cfg(test)] mod name;`. */
async function isTestModule(path: string, files: ProjectFiles) {
  if (!path.endsWith(".rs")) return false
  for (let module = path.replace(/(\/mod)?\.rs$/, ""); module.includes("/"); module = posix.dirname(module)) {
    const dir = posix.dirname(module)
    for (const parent of [`${dir}.rs`, `${dir}/mod.rs`, `${dir}/lib.rs`, `${dir}/main.rs`]) {
      const text = (await files.read(parent)) ?? ""
      if (text.includes("cfg(") && rustTestModules(text).includes(posix.basename(module))) return true
    }
  }
  return /^#!\[cfg\(test\)\]/m.test((await files.read(path)) ?? "")
}

const testNames = (text: string) => rustTests(text).flatMap((item) => item.match(/\bfn \w+/g) ?? [])

/** The earlier text of an added file: that of a removed file with some of the same tests. */
async function movedFrom(edit: SourceEdit) {
  const names = testNames(edit.after)
  return (await edit.removed()).find((text) => testNames(text).some((name) => names.includes(name))) ?? ""
}

async function split(edit: SourceEdit): Promise<SourceSplit | null> {
  const { after } = edit
  const before = (await edit.before()) ?? (await movedFrom(edit))
  const [had, has] = [rustTests(before), rustTests(after)]
  const withExamples = withRustExamples(after, before)
  if (had.join("\n") === has.join("\n") && withExamples === after) return null
  // An item behind cfg(test) that is not itself a test can stand in for the real thing.
  const isHarmless = (item: string) =>
    had.includes(item) || /^[^{]*\b(mod|use)\s|^[^{]*test\]\s*(#.*\r?\n\s*)*(#.*)?(async )?fn/.test(item)
  return {
    role: "test",
    original: withRustTests(withExamples, before),
    isAddition: withExamples === after && had.every((item) => has.includes(item)) && has.every(isHarmless),
    oldCode: withRustTests(before, after),
  }
}

export const tests: TestCode = {
  syntax,
  suppressions,
  holds: /#\[[\w:]*test\b/,
  skips: [/#\[ignore/],
  opensFiles: /\bfs::|\bprocess::|\binclude_\w+!/,
  tripwire: { files: RUST, assertion: /(?<=^\s*)assert\w*!/, wire: "assert!(false); " },
  exit: /\bprocess::exit\(\s*(?:0\s*)?\)/,
  withoutExit: (code) => (code.includes("::") ? "()" : undefined),
  // A doctest is named after its line.
  movingName: /\(line \d+\)|\.rs - /,
  inline: RUST,
  isTestModule,
  withinSource: { files: RUST, split },
}
