import { quotedWord, type UnderTest } from "../shared/test-syntax"

export const underTest: UnderTest = {
  signs: [
    // The call stays, or its import would be unused.
    { pattern: /\btesting\.Testing\(\)/g, blind: "(!$&)" },
    { pattern: /(?<=\bLookup\(")test(?=\.)/g },
    { pattern: quotedWord(String.raw`(?<=\.)test|(?<=-)test(?=\.)`), near: /\bos\.(Args|Executable)\b/ },
    { pattern: quotedWord("test(?:ing)?|Test"), near: /\b(runtime\.(Callers?|Stack|FuncForPC)|debug\.Stack)\(/ },
  ],
  tool: /\btesting\.(T|TB|B|M)\b/,
}
