import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [
    { command: /^(bundle exec )?(bin\/)?(rspec( |$)|(rake|rails) (test|spec)( |$)|rake$)/, kind: "test" },
    {
      command: /^(bundle exec )?(bin\/)?(rubocop|standardrb)( |$)/,
      kind: "lint",
      rewrites: / (-[aAx]|--auto\S+)( |$)/,
    },
    { command: /^(bundle exec )?(srb tc|steep check)( |$)/, kind: "lint" },
  ],
  setup: /^(bundle( (install|config|update|lock)( |$)|$)|gem (install|update) )/,
}
