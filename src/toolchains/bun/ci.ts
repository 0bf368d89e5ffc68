import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [{ command: /^bun test( |$)/, kind: "test" }],
}
