import {
  copyValues,
  isEmpty,
  listOf,
  parseToml,
  restoreLost,
  restoringIn,
  tableOf,
  TOML_FORMAT,
  valueAt,
} from "../shared/manifests"
import type { Manifest } from "../toolchain"

const SWITCHES = ["test", "doctest", "harness", "required-features"]
const CHECK_SETTINGS = [
  ...["test", "package.autotests", "workspace.exclude", "workspace.default-members", "profile.test"],
  ...["profile.dev.debug-assertions", "profile.dev.overflow-checks", ...SWITCHES.map((key) => `lib.${key}`)],
]
const NEEDED_BY_CODE = ["dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies", "features"]

export const cargoToml: Manifest = {
  name: /^Cargo\.toml$/,
  restoreCheck: restoringIn(TOML_FORMAT, (original, present) => [
    copyValues(original, present, CHECK_SETTINGS),
    restoreLost(original, present, "workspace.members"),
    restoreLost(original, present, "features.default"),
    ...listOf(present.bin).map((program) => {
      const before = listOf(original.bin).find((other) => tableOf(other).name === tableOf(program).name)
      return copyValues(tableOf(before), tableOf(program), before ? SWITCHES : ["test", "harness"])
    }),
  ]),
  forOldCode(originalText, presentText) {
    const [original, present] = [parseToml(originalText), parseToml(presentText)]
    if (isEmpty(original) || isEmpty(present)) return presentText
    const names = (table: string) => Object.keys(tableOf(valueAt(original, table))).map((name) => `${table}.${name}`)
    copyValues(original, present, NEEDED_BY_CODE.flatMap(names))
    return TOML_FORMAT.stringify(present)
  },
  startsPackage: () => true,
}
