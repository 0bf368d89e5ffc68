import type { KnownChecks } from "../known-checks"

export const ci: KnownChecks = {
  tools: [
    {
      command: /^cargo( \+stable)? (test|nextest run)(?!.* --target[ =])( |$)/,
      kind: "test",
      widens: / --all-features| --features[= ][\w,/-]+/g,
      stricter: /--no-default-features|--release|--(include-)?ignored/,
    },
    { command: /^cargo fmt( |$)/, kind: "lint", needs: "cargo-fmt", rewrites: /^(?!.* --check)/ },
    { command: /^cargo clippy(?!.* --target[ =])( |$)/, kind: "lint", needs: "cargo-clippy" },
    { command: /^cargo check(?!.* --target[ =])( |$)/, kind: "lint" },
  ],
  // The tests compile all that a build would.
  setup: /^(rustup|rustc|cargo (install|binstall|fetch|update|build|clean|generate-lockfile))( |$)/,
  actions: {
    "actions-rs/cargo": ({ command = "", args = "" }) => `cargo ${command} ${args}`,
    "actions-rs/clippy-check": ({ args = "" }) => `cargo clippy ${args}`,
    "actions-rust-lang/rustfmt": () => "cargo fmt --all --check",
  },
  unusualSetup: /rust-toolchain@(nightly|beta|miri)|"toolchain":"(nightly|beta)/,
  gaveUp: /^error\[E\d+\]/m,
}
