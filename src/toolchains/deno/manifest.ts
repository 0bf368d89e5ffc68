import { getNodeValue } from "jsonc-parser"
import { readJsonc } from "../../base/jsonc/read"
import { copyValues, JSON_FORMAT, readTable, restoreLost, restoringIn, stringsOf, tableOf } from "../shared/manifests"
import type { Scripts } from "../test-code"
import type { Manifest } from "../toolchain"

const CHECK_KEYS = ["test", "lint", "exclude", "compilerOptions"]

const JSONC_FORMAT = {
  ...JSON_FORMAT,
  parse(text: string) {
    const { tree, fault } = readJsonc(text.replace(/^\uFEFF/, ""))
    if (fault) throw new Error(fault.why)
    // Its objects have no prototype, which would set them apart in a comparison.
    return tableOf(tree && structuredClone(getNodeValue(tree)))
  },
}

export const readDenoJson = (text: string) => readTable(JSONC_FORMAT, text)

/** A task is a command, or an object that may also name tasks to run first. */
function commandOf(task: unknown) {
  const { command, dependencies } = tableOf(task)
  return [...stringsOf(dependencies).map((name) => `deno task ${name}`), ...stringsOf([task, command])].join("\n")
}

export function readTasks(text: string): Scripts {
  const { tasks, exports } = readDenoJson(text)
  return {
    commands: new Map(Object.entries(tableOf(tasks)).map(([name, task]) => [name, commandOf(task)])),
    entryPoints: stringsOf([exports, ...Object.values(tableOf(exports))]),
    settings: "",
  }
}

export const denoJson: Manifest = {
  name: /^deno\.jsonc?$/,
  restoreCheck: restoringIn(JSONC_FORMAT, (original, present, isCalled) => {
    const [before, after] = [tableOf(original.tasks), tableOf(present.tasks)]
    const tasksDiffer = Object.keys({ ...before, ...after }).some(
      (name) => isCalled(name) && commandOf(before[name]) !== commandOf(after[name]),
    )
    return [
      tasksDiffer && copyValues(original, present, ["tasks"]),
      copyValues(original, present, CHECK_KEYS),
      restoreLost(original, present, "workspace"),
    ]
  }),
  startsPackage: (text) => readTasks(text).commands.has("test"),
}
