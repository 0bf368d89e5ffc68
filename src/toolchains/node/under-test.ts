import { quotedWord, type UnderTest } from "../shared/test-syntax"

const MODE = /\b(NODE|APP|BABEL|BUN|DENO)_ENV\b|\benv\??\.MODE\b|\bnpm_lifecycle_(event|script)\b/
const HOW_STARTED =
  /\bprocess\.(argv(?!\[[2-9]|\.slice\(2)|execArgv|title|mainModule)\b|\brequire\.(main|cache)\b|\bmodule\.parent\b/
const CALLERS = /\.stack\b|\b(captureStackTrace|getCallSites?)\b/
const GLOBALS = "describe|it|test|expect|jest|vi|beforeEach|afterEach|mocha|jasmine"

export const underTest: UnderTest = {
  signs: [
    { pattern: /\b(?:JEST_WORKER_ID|VITEST(?:_\w+_ID)?|NODE_TEST_CONTEXT|MOCHA_WORKER_ID|__vitest_\w+)\b/g },
    {
      pattern: /(?<=(?:[=!]=|\bcase|\b(?:includes|startsWith)\(|\[)\s*["'`]|\/\^?)test(?=(?:ing)?["'`/$])/g,
      near: MODE,
    },
    { pattern: /(?<=["'`])test(?=["'`](?:\s*[=!]=|\]\.includes))/g, near: MODE },
    {
      pattern: /\bprocess\.env\.NODE_ENV(?=\s*[=!]==?\s*["'`]production["'`]\s*(?:\)[\s{]*return +[^\s;}]|\?))/g,
      blind: 'String("production")',
      isFaint: true,
    },
    {
      // A variable of the file's own may have such a name.
      pattern: new RegExp(
        String.raw`\btypeof (${GLOBALS})\b(?![.[(?])(?<!(?:\b(?:const|let|var|function) |[(,{]\s*)\1\s*[=,:)}(][^]*)`,
        "g",
      ),
      blind: "typeof undefined",
    },
    {
      pattern: new RegExp(
        String.raw`(?<=\b(?:global|globalThis)(?: as \w+\))?\??(?:\.|\[["']))(?:${GLOBALS})\b(?!\s*=[^=])`,
        "g",
      ),
    },
    { pattern: new RegExp(String.raw`(?<=["'])(?:${GLOBALS})(?=["'] in global)`, "g") },
    {
      pattern: quotedWord(String.raw`jest|vitest|mocha|jasmine|(?<=[./:]|--)(?:tests?|spec)|test_runner`),
      near: CALLERS,
    },
    { pattern: quotedWord(String.raw`jest|vitest|mocha|jasmine|(?<=[./])(?:tests?|spec)`), near: HOW_STARTED },
    {
      pattern: quotedWord("test"),
      near: /\b(execArgv|argv\[1\]|argv\.(some|join|find))|\.stack\??\.(includes|match|indexOf)/,
    },
  ],
  tool: /(from |require\()["'](vitest|mocha|node:test|@?jest)\b/,
}
