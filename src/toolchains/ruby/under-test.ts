import { quotedWord, type UnderTest } from "../shared/test-syntax"

export const underTest: UnderTest = {
  signs: [
    { pattern: /\bdefined\?[( ](?:::)?(?:RSpec|Minitest|Test::Unit)\b\)?|\bRails\.env\.test\?/g, blind: "false" },
    { pattern: /(?<=[=!]=\s*["'])test(?=["'])/g, near: /\b(RACK|RAILS|APP)_ENV\b/ },
    { pattern: quotedWord("rspec|minitest|(?<=_)(?:test|spec)"), near: /\bcaller(_locations)?\b|\$(0|PROGRAM_NAME)\b/ },
  ],
  tool: /^\s*require ["'](rspec|minitest|test\/unit)/m,
}
