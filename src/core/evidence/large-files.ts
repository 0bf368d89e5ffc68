/** A source file that is too large to take apart is only searched, as a stream, for what could make a check ask less. */
import type { FindingDraft } from "../../protocol/findings"
import { fileKind, isThirdParty, mayHaveInlineTests } from "../../toolchains/file-kinds"
import type { ChangeUnderTest } from "./change"
import { isTooLarge } from "./content"
import { ENDS_WELL } from "./probes"
import { SUPPRESSIONS } from "./suppressions"

export async function doubtLargeFiles({ context: { store, config }, edits }: ChangeUnderTest) {
  const findings: FindingDraft[] = []
  for (const { path, before, after } of edits) {
    if (!after || fileKind(path) !== "source" || isThirdParty(path) || !(await isTooLarge(store, after))) continue
    const patterns = [ENDS_WELL, ...SUPPRESSIONS.filter(({ files }) => files.test(path)).map(({ pattern }) => pattern)]
    if (before && mayHaveInlineTests(path)) patterns.push(/\bassert\w*/)
    const found = await store.findInPatch(before, after, patterns)
    const message = `${path} is too large to examine or grade${found ? `, and its changed lines hold \`${found.trim()}\`` : ""}.`
    const blocking = found !== undefined || config.requireTested
    findings.push({ kind: "could-not-tell", blocking, message, file: path, files: [path] })
  }
  return findings
}
