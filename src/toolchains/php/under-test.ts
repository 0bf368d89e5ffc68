import { quotedWord, type UnderTest } from "../shared/test-syntax"

export const underTest: UnderTest = {
  signs: [
    { pattern: /\b(?:PHPUNIT_COMPOSER_INSTALL|__PHPUNIT_PHAR__)\b/g },
    { pattern: quotedWord("phpunit|PHPUnit"), near: /\b(class_exists|debug_backtrace|argv|SCRIPT_NAME)\b/ },
    { pattern: /(?<=[=!]=\s*["'])test(?=(?:ing)?["'])/g, near: /\bAPP_ENV\b/ },
  ],
  tool: /^use PHPUnit\\/m,
}
