import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [
    {
      command: /^(\.\/)?mvnw?(?!.* (install|deploy|-DskipTests))( \S+)* (test|verify|package)( |$)/,
      kind: "test",
      stricter: /\bverify\b/,
    },
    {
      command: /^(\.\/)?gradlew?(?!.* (publish|-x))( \S+)* (test|check|build)( |$)/,
      kind: "test",
      stricter: /\b(check|build)\b/,
    },
    { command: /^(\.\/)?mvnw?( -\S+| (spotless|checkstyle|pmd):check)*$(?<=:check.*)/, kind: "lint" },
    {
      command: /^(\.\/)?gradlew?( --\S+)*( (spotlessCheck|ktlintCheck|detekt|checkstyleMain))+( --\S+)*$/,
      kind: "lint",
    },
  ],
}
