import { posix } from "node:path"
import type { Check } from "../../protocol/checks"
import { isSample, ownFiles, type Package, type ProjectFiles } from "../shared/packages"

const TARGETS = ["verify", "test", "check"]

const TASK_RUNNERS = [
  {
    program: "make",
    file: /(^|\/)(GNUm|M|m)akefile$/,
    targetsOf: (text: string) =>
      [...text.matchAll(/^([^\s#:=][^#:=\n]*)::?(?![:=])/gm)].flatMap((match) => match[1]?.split(/\s+/) ?? []),
  },
  {
    program: "just",
    file: /(^|\/)\.?[Jj]ustfile$/,
    // Only recipes that can be called with no arguments.
    targetsOf: (text: string) =>
      [...text.matchAll(/^@?([\w-]+)(?: +(?:\*\$?\w+|[+$]*\w+=(?:"[^"\n]*"|'[^'\n]*'|\w+)))* *:(?!=)/gm)].map(
        (match) => match[1],
      ),
  },
] as const

/** Makefiles and justfiles with a target that checks the project. One for each folder. */
export async function taskPackages(files: ProjectFiles): Promise<Package[]> {
  const packages = new Map<string, Package>()
  for (const { program, file, targetsOf } of TASK_RUNNERS) {
    for (const path of ownFiles(files, file)) {
      const dir = posix.dirname(path)
      if (isSample(dir) || packages.has(dir)) continue
      const declared = targetsOf((await files.read(path)) ?? "")
      const target = TARGETS.find((name) => declared.includes(name))
      if (!target) continue
      const id = `${dir}:${program}:${target}`
      const check: Check = { id, command: program, args: [target], dir, ecosystem: program, runsTests: true }
      packages.set(dir, { dir, ecosystem: program, languages: "any", checks: [check] })
    }
  }
  return [...packages.values()]
}
