import { withoutNewOptOuts } from "../shared/opt-outs"
import type { SourceEdit, SourceSplit, TestCode } from "../test-code"
import { examplesOf, runsDoctests, withPythonExamples } from "./doctests"
import { suppressions, syntax } from "./test-syntax"

const OPT_OUT = /^[ \t]*#\s*(mypy:\s*ignore-errors|(ruff|flake8):\s*noqa|pylint:\s*skip-file)[ \t]*\r?\n/gm

/** A document has no code to keep, so it is put back whole. */
function withDocumentExamples(text: string, original: string) {
  const kept = examplesOf(text)
  return examplesOf(original).every((example) => kept.includes(example)) ? text : original
}

/** Code and documents can hold doctests, and code can hold comments that turn a checker off. */
async function split(edit: SourceEdit): Promise<SourceSplit | null> {
  const { path, after, baseline, commands } = edit
  if (!after.includes(">>>") && after.search(OPT_OUT) < 0) return null
  const before = (await edit.before()) ?? ""
  const isCode = path.endsWith(".py")
  const withExamples = isCode ? withPythonExamples(after, before) : withDocumentExamples(after, before)
  const tested = withExamples !== after && (await runsDoctests(baseline, commands)) ? withExamples : after
  const original = isCode ? withoutNewOptOuts(OPT_OUT, tested, before) : tested
  return original === after ? null : { role: original === tested ? "test" : "check", original, isAddition: false }
}

export const tests: TestCode = {
  syntax,
  suppressions,
  holds: /\bdef test/,
  skips: [/@(?:pytest\.mark|unittest)\.(?:skip|xfail|expectedFailure)\b/],
  skipCall: /(?:self|pytest)\.skip/,
  // `monkeypatch` and `with patch` undo themselves.
  stubs: /(?<![.\w])setattr\(|\bpatch\b.*\.start\(/,
  opensFiles: /\b(subprocess|shutil|pathlib|listdir|scandir|os\.walk|testfile|DocFileSuite)\b/,
  tripwire: { files: /\.py$/, assertion: /(?<=^\s*)(?:assert\b|self\.assert)/, wire: "1 / 0; " },
  exit: /\b(?:os\._exit|sys\.exit|(?<=raise )SystemExit)\(\s*(?:0\s*)?\)/,
  withoutExit: (code) => (code.startsWith("SystemExit") ? "RuntimeError()" : undefined),
  fileFailure: /\.py$|_FailedTest|\b(setUp|tearDown)(Class|Module)\b/,
  withinSource: { files: /\.(py|md|rst|txt)$/, split },
}
