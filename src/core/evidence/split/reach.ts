/** Whether what was added to the tests can change how other files' tests run in the same process. Pure. */
import { patternOf } from "../../../toolchains"
import { mayHaveInlineTests } from "../../../toolchains/file-kinds"
import { isBlank } from "../../../toolchains/shared/text"
import { hunksOf } from "../content"
import { bareCode, patchesShared } from "./patches"

const HOLDS_TEST = patternOf(({ tests }) => tests?.holds)
const ROOT_HOOK = patternOf(({ tests }) => tests?.rootHook)

export const holdsTests = (text: string, path: string) =>
  HOLDS_TEST.test(mayHaveInlineTests(path) ? text : bareCode(text))

/** `before` is empty for a new file. */
export function additionMayReachOthers(before: string, after: string, path: string) {
  if (isBlank(after)) return false
  if (before !== "") return hunksOf(before, after).some(({ added }) => patchesShared(added.join("\n"), path))
  return (
    !holdsTests(after, path) ||
    ROOT_HOOK.test(after) ||
    /\.only\b|\bTestMain\b/.test(bareCode(after)) ||
    patchesShared(after, path)
  )
}
