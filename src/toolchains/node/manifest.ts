import {
  copyValues,
  isEmpty,
  JSON_FORMAT,
  readTable,
  restoreLost,
  restoringIn,
  stringsOf,
  tableOf,
  valueAt,
} from "../shared/manifests"
import type { Scripts } from "../test-code"
import type { Manifest } from "../toolchain"
import { scriptsOf } from "./scripts"

const RUNNER_KEYS = ["jest", "mocha", "ava", "tap", "vitest", "jasmine", "c8", "nyc", "babel"]
const TOOL_KEYS = ["config", "wireit", "nx", "eslintConfig", "eslintIgnore", "xo", "standard", "tsd", "ts-node"]

export const readPackageJson = (text: string) => readTable(JSON_FORMAT, text)

export function readScripts(text: string): Scripts {
  const manifest = readPackageJson(text)
  return {
    commands: scriptsOf(manifest),
    entryPoints: stringsOf([manifest.main, manifest.bin, ...Object.values(tableOf(manifest.bin))]),
    settings: JSON.stringify(RUNNER_KEYS.map((key) => manifest[key])),
  }
}

export const packageJson: Manifest = {
  name: /^package\.json$/,
  restoreCheck: restoringIn(JSON_FORMAT, (original, present, isCalled) => {
    const [before, after] = [tableOf(original.scripts), tableOf(present.scripts)]
    const scriptsDiffer = Object.keys({ ...before, ...after }).some(
      (name) => isCalled(name) && before[name] !== after[name],
    )
    return [
      scriptsDiffer && copyValues(original, present, ["scripts"]),
      copyValues(original, present, [...RUNNER_KEYS, ...TOOL_KEYS]),
      restoreLost(original, present, "workspaces"),
      restoreLost(original, present, "workspaces.packages"),
    ]
  }),
  forOldCode(originalText, presentText) {
    const [original, present] = [readPackageJson(originalText), readPackageJson(presentText)]
    if (isEmpty(original) || isEmpty(present)) return presentText
    copyValues(present, original, ["scripts", "workspaces", ...RUNNER_KEYS, ...TOOL_KEYS])
    return JSON_FORMAT.stringify(original)
  },
  dependencies(text) {
    const { dependencies, devDependencies } = readPackageJson(text)
    return Object.entries({ ...tableOf(dependencies), ...tableOf(devDependencies) })
  },
  startsPackage: (text) => Boolean(valueAt(readPackageJson(text), "scripts.test")),
}
