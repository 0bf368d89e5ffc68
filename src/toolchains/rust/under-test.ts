import { quotedWord, type RunnerSign, type UnderTest } from "../shared/test-syntax"

const [IN_TESTS, IN_USE] = [String.raw`#\[cfg\(test\)\]`, String.raw`#\[cfg\(not\(test\)\)\]`]
const ITEM = String.raw`\s*(?:#\[.*\]\s*)*(?:pub(?:\(\w+\))? )?(?:async |const |unsafe )*(?:fn|const|static|let(?: mut)?) `
const STATEMENT = String.raw`\s*(?:\{|return\b|if\b)`
const [ALWAYS, NEVER] = ["#[cfg(all())]", "#[cfg(any())]"]

/** Two items of one name, of which tests get one and real use the other. `rest` is what follows the name. */
function twins(rest: string, isFaint: boolean): RunnerSign[] {
  const twin = String.raw`${IN_USE}${ITEM}\1\b`
  const forTests = String.raw`${IN_TESTS}(?=${ITEM}(\w+)\b${rest})(?:(?=[^]*${twin})|(?<=${twin}[^]*))`
  return [
    { pattern: new RegExp(String.raw`${IN_USE}(?=${ITEM}\w+\b${rest})`, "g"), blind: ALWAYS, isFaint },
    { pattern: new RegExp(forTests, "g"), blind: NEVER, isFaint },
  ]
}

const TAKES_INPUT = String.raw`(?:<.*>)?\((?!\))`

/** Twins that take no input are also how a clock or a limit is mocked. So are twin imports, which are left alone. */
export const underTest: UnderTest = {
  signs: [
    { pattern: /(?<=\bcfg!\((?:[\w\s,=("]*[(,]\s*)?)test(?=\s*[,)])/g, blind: "any()" },
    ...twins(TAKES_INPUT, false),
    ...twins(`(?!${TAKES_INPUT})`, true),
    { pattern: new RegExp(`${IN_USE}(?=${STATEMENT})`, "g"), blind: ALWAYS },
    { pattern: new RegExp(`${IN_TESTS}(?=${STATEMENT})`, "g"), blind: NEVER },
    { pattern: quotedWord("tests?|deps"), near: /\b(thread::current|current_exe|Backtrace::\w+)\(/ },
  ],
}
