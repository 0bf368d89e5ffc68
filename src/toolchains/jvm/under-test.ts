import { quotedWord, type UnderTest } from "../shared/test-syntax"

const LOOKS_AROUND = /\b(getStackTrace|StackWalker|forName|loadClass|getResource|getProperty)\b/

export const underTest: UnderTest = {
  signs: [
    { pattern: quotedWord("junit|testng|surefire|test-classes"), near: LOOKS_AROUND },
    { pattern: /(?<=(?:With|contains)\(")(?:Tests?|test)(?=")/g, near: /\b(getStackTrace|StackWalker)\b/ },
  ],
  tool: /^import (static )?org\.(junit|testng)\./m,
}
