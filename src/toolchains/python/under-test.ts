import { quotedWord, type UnderTest } from "../shared/test-syntax"

const HOW_STARTED = /\bsys\.(modules|argv\[0\]|orig_argv)|\b(in |join\()sys\.argv\b|\b__main__\.__file__/
const CALLERS = /\b(inspect\.(stack|currentframe|getouterframes)|traceback\.\w+_stack|_getframe)\(/

export const underTest: UnderTest = {
  signs: [
    { pattern: /\bPYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)\b|\b_called_from_test\b/g },
    { pattern: quotedWord(String.raw`_?py\.?test|unittest|nose2?`), near: HOW_STARTED },
    { pattern: quotedWord("_?pytest|unittest|tests?"), near: CALLERS },
    { pattern: quotedWord("test"), near: /\bsys\.argv\[0\]/ },
    { pattern: /(?<=[=!]=\s*["'])test(?=(?:ing)?["'])/g, near: /\b(environ|getenv)\b.*ENV/ },
  ],
  tool: /^\s*(import|from) (_?pytest|unittest)\b/m,
}
