import { copyValues, isEmpty, JSON_FORMAT, readTable, restoringIn, stringsOf, tableOf } from "../shared/manifests"
import type { Scripts } from "../test-code"
import type { Manifest } from "../toolchain"

export const readComposerJson = (text: string) => readTable(JSON_FORMAT, text)

export function readScripts(text: string): Scripts {
  const manifest = readComposerJson(text)
  const scripts = Object.entries(tableOf(manifest.scripts))
  return {
    commands: new Map(scripts.map(([name, lines]) => [name, stringsOf([lines].flat()).join("\n")])),
    entryPoints: stringsOf([manifest.bin].flat()),
    settings: "",
  }
}

export const composerJson: Manifest = {
  name: /^composer\.json$/,
  restoreCheck: restoringIn(JSON_FORMAT, (original, present, isCalled) => {
    const [before, after] = [tableOf(original.scripts), tableOf(present.scripts)]
    const scriptsDiffer = Object.keys({ ...before, ...after }).some(
      (name) => isCalled(name) && JSON.stringify(before[name]) !== JSON.stringify(after[name]),
    )
    return [scriptsDiffer && copyValues(original, present, ["scripts"])]
  }),
  dependencies(text) {
    const manifest = readComposerJson(text)
    return Object.entries({ ...tableOf(manifest.require), ...tableOf(manifest["require-dev"]) })
  },
  startsPackage: (text) => !isEmpty(readComposerJson(text)),
}
