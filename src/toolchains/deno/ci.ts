import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [
    { command: /^deno (test( |$)|task test$)/, kind: "test", stricter: /--doc\b/ },
    { command: /^deno (lint|check)( |$)/, kind: "lint" },
    { command: /^deno fmt( |$)/, kind: "lint", rewrites: /^(?!.* --check)/ },
  ],
  setup: /^deno (install|cache|coverage)( |$)/,
}
