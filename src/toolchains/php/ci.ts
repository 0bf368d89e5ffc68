import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [
    { command: /^((\.\/)?vendor\/bin\/)?(phpunit|pest)( |$)|^composer (run(-script)? )?test$/, kind: "test" },
    {
      command: /^((\.\/)?vendor\/bin\/)?(phpstan|psalm|phpcs)( |$)/,
      kind: "lint",
      rewrites: / --(alter|generate-baseline|set-baseline)/,
    },
    {
      command: /^((\.\/)?vendor\/bin\/)?(php-cs-fixer|pint)( |$)/,
      kind: "lint",
      rewrites: /^(?!.* (check|--dry-run|--test)( |$))/,
    },
  ],
  setup: /^composer (install|update|require|config|self-update)( |$)/,
}
