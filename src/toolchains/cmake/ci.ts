import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [{ command: /^ctest( |$)/, kind: "test" }],
  // The discovered check configures and builds for itself.
  setup: /^(cmake|ninja)( |$)/,
}
