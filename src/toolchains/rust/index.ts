import { join } from "node:path"
import { failAt } from "../shared/tally"
import { position } from "../shared/text"
import type { Toolchain } from "../toolchain"
import { ci } from "./ci"
import { discover } from "./discover"
import { grading } from "./grading"
import { cargoToml } from "./manifest"
import { narrow, pick } from "./narrow"
import { cargoTest } from "./output"
import { tests } from "./test-code"

const CONFIG = /(^|\/)\.cargo\/config(\.toml)?$/
/** The causes for a registry and for git. A wrong path or version has neither. */
const NOT_FETCHED = /^Caused by:\n {2}(failed to download from `http|failed to (connect to|resolve address for) )/m

export const rust: Toolchain = {
  name: "rust",
  ecosystems: ["cargo"],
  files: {
    languages: { rust: ["rs"] },
    checkedBy: [[/\bcargo (test|check|build|clippy|nextest)\b/, ["rust"]]],
    lockfiles: ["Cargo.lock"],
    checkNames: [/^(Cargo|\.?clippy|\.?rustfmt|nextest)\.toml$|^rust-toolchain(\.toml)?$/],
    checkPaths: CONFIG,
    testSupport: /(^|\/)tests\.rs$/,
    runsAsTest: (path) => /(^|\/)tests(\/[^/]+|\/[^/]+\/main)?\.rs$/.test(path),
    indexName: "mod",
    toolFolders: /(^|\/)target\/(debug|release)\//,
    outputNames: /\.profraw$/,
  },
  discover,
  ci,
  manifests: [cargoToml],
  run: {
    removedVariables: [/^CARGO_TERM_COLOR$/],
    narrow,
    pick,
    isTypedAs: (command) => /^cargo test( -q| --(quiet|all|workspace|no-fail-fast))*$/.test(command),
    explainMissing: (output) =>
      NOT_FETCHED.test(output) ? "Cargo could not fetch a dependency. Run cargo fetch with the network." : undefined,
  },
  output: {
    readers: [{ read: cargoTest, looseness: 1 }],
    readErrors: (tally, place) => (text, recent) => {
      const arrow = /^ +--> (.+)$/.exec(text)?.[1]
      const heading = recent.at(-1) ?? ""
      if (arrow && /^error[[:]/.test(heading)) failAt(tally, place, position(arrow)[0] ?? {}, heading)
    },
    failure: /panicked at |error\[E\d+\]/,
    noise: [
      /^\s+(Compiling|Downloading|Downloaded|Finished|Updating|Locking|Adding|Blocking) /,
      /^warning: build failed, waiting/,
    ],
    foreignPaths: /(^|\/)\.cargo\//,
  },
  tests,
  grading,
  definition: { settings: CONFIG },
  copy: {
    buildsAfresh: true,
    cacheVariables: ["CARGO_HOME"],
    optionVariables: ["RUSTFLAGS"],
    confinedVariables: { CARGO_NET_OFFLINE: "true" },
    // Cargo judges freshness by modification time, so its folder is claimed before the files are written.
    async beforeFiles(copy) {
      if (!copy.has(/(^|\/)Cargo\.toml$/)) return {}
      const shared = copy.check.ecosystem === "cargo" ? await copy.claim("cargo-target") : null
      const target = shared ?? join(copy.path, copy.check.dir, "target")
      return { CARGO_TARGET_DIR: target, CARGO_BUILD_BUILD_DIR: target, CARGO_INCREMENTAL: "0" }
    },
  },
}
