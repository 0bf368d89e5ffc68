import { posix } from "node:path"
import type { Toolchain } from "../toolchain"
import { discover } from "./discover"
import { plan } from "./launch"
import { output } from "./output"

const RUBY = /\.rb$/
const MISSING_GEM =
  /Could not find (?:gem )?'?([\w.-]+).*(?:in locally installed gems|in any of the (?:gem )?sources)|bundler: command not found: (\S+)|(\S+) \(at \S+\) is not yet checked out/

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
  manifests: [
    { name: /^Gemfile$/, dependencies: (text) => text.match(/^\s*gem\b.*/gm) ?? [], startsPackage: () => true },
    { name: /\.gemspec$/, dependencies: (text) => text.match(/\badd_\w*dependency\b.*/g) ?? [] },
  ],
  run: {
    runners: ["rspec"],
    // Spring keeps old code loaded, and Bootsnap trusts time stamps.
    variables: { DISABLE_SPRING: "1", DISABLE_BOOTSNAP_COMPILE_CACHE: "1" },
    launch: { handles: ({ command }) => /^(bundle|rspec|rake|ruby|rails)$/.test(posix.basename(command)), plan },
    explainMissing(text, report) {
      const gem = MISSING_GEM.exec(text)?.slice(1).find(Boolean)
      return gem && !report ? `The gem ${gem} is not installed. Run "bundle install".` : undefined
    },
  },
  output,
  tests: {
    holds: /\bdef test_|(?:^|\n)\s*(?:it|specify|scenario|test) (?:["'{]|do\b)/,
    opens: /^(?:def test_|(?:it|specify|scenario|test|context|(?:RSpec\.)?describe) )/,
    decorates: /^end$/,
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
