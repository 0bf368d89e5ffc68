import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [
    {
      command: /^(go test(?!.* -(bench|fuzz)\b)|gotestsum|richgo test)( |$)/,
      kind: "test",
      widens: / -tags[= ][\w,]+/g,
      stricter: /-race\b/,
    },
    // Its settings can turn fixes on.
    { command: /^golangci-lint run( |$)/, kind: "lint", adds: ["--fix=false"] },
    { command: /^(go vet|staticcheck|revive|errcheck|ineffassign)( |$)/, kind: "lint" },
  ],
  // The tests compile all that a build would.
  setup: /^go (get|install|env|build|clean|mod (download|verify)|tool cover)( |$)/,
  actions: {
    "golangci/golangci-lint-action": ({ "working-directory": dir = ".", args = "" }) =>
      `cd ${dir} && golangci-lint run ${args}`,
    "dominikh/staticcheck-action": ({ "working-directory": dir = "." }) => `cd ${dir} && staticcheck ./...`,
  },
  gaveUp: /^vet: |\(typecheck\)$|\(compile\)$/m,
}
