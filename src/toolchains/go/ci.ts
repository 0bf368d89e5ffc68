import type { KnownChecks } from "../known-checks"
import { optionsAmong } from "../shared/options"

const tagsIn = (words: string[]) => optionsAmong(words, { valued: /^--?tags$/ })

function packagesIn(words: string[]) {
  const patterns = words.filter((word) => /^[^-].*\/\.\.\.$/.test(word))
  return patterns.length > 0 ? patterns : ["./..."]
}

export const ci: KnownChecks = {
  tools: [
    {
      command: /^(go test(?!.* -(bench|fuzz)\b)|gotestsum|richgo test)( |$)/,
      kind: "test",
      widens: / -tags[= ][\w,]+/g,
      stricter: /-race\b/,
      builds: { choiceIn: tagsIn, argumentsFor: (words) => ["test", "-v", ...packagesIn(words), ...tagsIn(words)] },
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
