import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [
    { command: /^dotnet test( |$)/, kind: "test" },
    { command: /^dotnet format( |$)/, kind: "lint", rewrites: /^(?!.* --verify-no-changes)/ },
  ],
  // The tests compile all that a build would.
  setup: /^dotnet (restore|build|tool|workload|--info)( |$)/,
}
