import { posix } from "node:path"
import type { Toolchain } from "../toolchain"
import { ci } from "./ci"
import { discover } from "./discover"
import { plan } from "./launch"
import { output } from "./output"
import { suppressions, syntax } from "./test-syntax"

const RUBY = /\.rb$/
const MISSING_GEMS = /^Install missing gems with `bundle install`|^bundler: command not found: |is not yet checked out/m

export const ruby: Toolchain = {
  name: "ruby",
  ecosystems: ["ruby"],
  files: {
    languages: { ruby: ["rb"] },
    checkedBy: [[/\b(rspec|rake|rails test)\b/, ["ruby"]]],
    lockfiles: ["Gemfile.lock"],
    dependencyNames: /^Gemfile$|\.gemspec$/,
    checkNames: [/^(Gemfile|Rakefile|\.rspec(-local)?|\.simplecov|\.rubocop(_todo)?\.yml|\.standard\.yml)$/],
    testNames: /_(spec|test)\.rb$/,
    runsAsTest: (_path, name) => /^test_(?!helper\.).+\.rb$/.test(name),
    outputNames: /^\.rspec_status$/,
    remadeBeside: [[/^(tmp|log)$/, ["Gemfile"]]],
  },
  discover,
  ci,
  manifests: [
    { name: /^Gemfile$/, dependencies: (text) => text.match(/^\s*gem\b.*/gm) ?? [], startsPackage: () => true },
    { name: /\.gemspec$/, dependencies: (text) => text.match(/\badd_\w*dependency\b.*/g) ?? [] },
  ],
  run: {
    runners: ["rspec"],
    // Spring keeps old code loaded, and Bootsnap trusts time stamps.
    variables: { DISABLE_SPRING: "1", DISABLE_BOOTSNAP_COMPILE_CACHE: "1" },
    launch: { handles: ({ command }) => /^(bundle|rspec|rake|ruby|rails)$/.test(posix.basename(command)), plan },
    explainMissing: (text, report) =>
      !report && MISSING_GEMS.test(text)
        ? 'Some gems of the Gemfile are not installed. Run "bundle install".'
        : undefined,
  },
  output,
  tests: {
    syntax,
    suppressions,
    holds: /\bdef test_|(?:^|\n)\s*(?:it|specify|scenario|test) (?:["'{]|do\b)/,
    skips: [/\bx(?:it|specify|describe|context) ["']/],
    skipCall: /(?:skip|pending)(?: ["']|\s*\n)/,
    stubs: /\b(?:class_eval|module_eval|define_singleton_method|RSpec\.configure|at_exit)\b/,
    tripwire: { files: RUBY, assertion: /(?<=^\s*)(?:assert|refute|expect)/, wire: "raise; " },
  },
  definition: {
    interpreters: /^ruby$/,
    wrappers: /^bundle$/,
    endings: [".rb"],
    configNames: /^\.rspec$/,
  },
  copy: { pathVariables: ["RUBYLIB"], optionVariables: ["RUBYOPT", "SPEC_OPTS", "TESTOPTS"] },
}
