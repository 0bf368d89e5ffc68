import { takeWhile } from "es-toolkit"
import type { KnownChecks } from "../known-checks"
import { optionsAmong } from "../shared/options"
import { TARGETS } from "./narrow"

const FEATURES = { flags: /^--(all|no-default)-features$/, valued: /^(--features|-F)$/ }
const PACKAGES = { flags: /^--(workspace|all)$/, valued: /^(--(package|exclude|manifest-path)|-p)$/ }
/** Only a crate that comes from a registry is named without its path. */
const FAILED_BUILD_SCRIPT = /^error: failed to run custom build command for `(\S+) v[^\s`]+`$/m

const ownWords = (words: string[]) => takeWhile(words, (word) => word !== "--")

export const ci: KnownChecks = {
  tools: [
    {
      command: /^cargo( \+stable)? (test|nextest run)(?!.* --target[ =])( |$)/,
      kind: "test",
      widens: / --all-features| --features[= ][\w,/-]+/g,
      stricter: /--release|--(include-)?ignored/,
      builds: {
        choiceIn: (words) => optionsAmong(ownWords(words), FEATURES),
        // Often only some packages or targets compile with a choice of features.
        argumentsFor: (words) => [
          "test",
          "--no-fail-fast",
          ...[PACKAGES, TARGETS, FEATURES].flatMap((options) => optionsAmong(ownWords(words), options)),
        ],
      },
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
  absentPackage({ output }) {
    const [, name] = FAILED_BUILD_SCRIPT.exec(output) ?? []
    return Promise.resolve(name && `what ${name} builds on`)
  },
  gaveUp: /^error\[E\d+\]/m,
}
