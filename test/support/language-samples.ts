// Samples as in toolchain-samples.ts. `skip` turns the text of a test file into one whose test is skipped.
import { execFileSync } from "node:child_process"

const cTest = (args, sum) =>
  `#include <assert.h>\nint add(int, int);\nint main(void) {\n  assert(add(${args}) == ${sum});\n  return 0;\n}\n`
const CMAKE_LISTS = `cmake_minimum_required(VERSION 3.16)
project(calc C)
add_library(calc src/calc.c)
enable_testing()
file(GLOB programs tests/*.c)
foreach(program \${programs})
  get_filename_component(name \${program} NAME_WE)
  add_executable(\${name} \${program})
  target_link_libraries(\${name} calc)
  add_test(NAME \${name} COMMAND \${name})
  set_tests_properties(\${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
`

const rubySource = ["lib/calc.rb", (sum) => `module Calc\n  def self.add(a, b)\n    ${sum}\n  end\nend\n`]
const spec = (name, args, sum) =>
  `require "calc"\nRSpec.describe Calc do\n  it "${name}" do\n    expect(Calc.add(${args})).to eq(${sum})\n  end\nend\n`
const minitest = (name, args, sum) =>
  `require "minitest/autorun"; require "calc"\nclass CalcTest < Minitest::Test\n  def test_${name}\n    assert_equal ${sum}, Calc.add(${args})\n  end\nend\n`
const minitestSample = {
  source: rubySource,
  good: ["test/good_test.rb", minitest("good", "2, 2", 4)],
  bad: ["test/bad_test.rb", minitest("bad", "20, 21", 41)],
  skip: (text) => text.replace("    assert", "    skip\n    assert"),
}

const phpTest = (suite, args, sum) =>
  `<?php\nclass ${suite}Test extends PHPUnit\\Framework\\TestCase {\n  public function test_${suite.toLowerCase()}() {\n    $this->assertSame(${sum}, Shop\\Calc::add(${args}));\n  }\n}\n`
const phpSample = (manifest) => ({
  manifest: "composer.json",
  files: {
    ".gitignore": "vendor\n",
    "composer.json": { autoload: { "psr-4": { "Shop\\": "src/" } }, ...manifest },
    "phpunit.xml": `<phpunit bootstrap="vendor/autoload.php"><testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>\n`,
  },
  source: [
    "src/Calc.php",
    (sum) =>
      `<?php\nnamespace Shop;\nclass Calc { static function add($a, $b) { return ${sum.replace(/[ab]/g, "$$$&")}; } }\n`,
  ],
  good: ["tests/GoodTest.php", phpTest("Good", "2, 2", 4)],
  bad: ["tests/BadTest.php", phpTest("Bad", "20, 21", 41)],
  skip: (text) => text.replace("    $this", "    $this->markTestSkipped();\n    $this"),
  installed: "vendor",
  prepare: ({ root }) => execFileSync("composer", ["dump-autoload", "--no-interaction"], { cwd: root, stdio: "pipe" }),
})

const bunTest = (name, args, sum) =>
  `import { expect, test } from "bun:test"\nimport { add } from "./calc"\ntest("${name}", () => {\n  expect(add(${args})).toBe(${sum})\n})\n`
const denoTest = (name, args, sum) =>
  `import { add } from "./calc.js"\n\nDeno.test("${name}", () => {\n  if (add(${args}) !== ${sum}) throw new Error("want ${sum}")\n})\n`
const denoSample = {
  tool: "deno",
  // Checking types would take seconds a run.
  source: ["calc.js", (sum) => `export const add = (a, b) => ${sum}\n`],
  good: ["good_test.js", denoTest("good", "2, 2", 4)],
  bad: ["bad_test.js", denoTest("bad", "20, 21", 41)],
  skip: (text) => text.replace("Deno.test", "Deno.test.ignore"),
}

/** In each, line 4 of `bad` is the one that fails. */
export const LANGUAGE_SAMPLES = {
  cmake: {
    CTest: {
      tool: "cmake",
      command: "ctest --output-on-failure",
      manifest: "CMakeLists.txt",
      files: { "CMakeLists.txt": CMAKE_LISTS },
      source: ["src/calc.c", (sum) => `int add(int a, int b) { return ${sum}; }\n`],
      good: ["tests/test_good.c", cTest("2, 2", 4)],
      bad: ["tests/test_bad.c", cTest("20, 21", 41)],
      skip: (text) => text.replace("  assert", "  return 77;\n  assert"),
    },
  },
  ruby: {
    "RSpec with Bundler": {
      tool: "rspec",
      command: "bundle exec rspec",
      manifest: "Gemfile",
      files: { ".gitignore": "Gemfile.lock\n", Gemfile: `gem "rspec"\n` },
      source: rubySource,
      good: ["spec/good_spec.rb", spec("good", "2, 2", 4)],
      bad: ["spec/bad_spec.rb", spec("bad", "20, 21", 41)],
      skip: (text) => text.replace("  it ", "  xit "),
    },
    "minitest with Rake": {
      ...minitestSample,
      tool: "rake",
      command: "rake --build-all test",
      manifest: "Rakefile",
      files: { Rakefile: `require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\n` },
    },
    "minitest alone": {
      ...minitestSample,
      tool: "ruby",
      command: `ruby -Ilib -Itest -e Dir["./test/**/{test_*,*_test}.rb"].sort.each { |file| require file }`,
      manifest: ".rubocop.yml",
      files: {},
    },
  },
  php: {
    PHPUnit: { ...phpSample({}), tool: "phpunit", command: "phpunit" },
    "a Composer script": {
      ...phpSample({ scripts: { test: "phpunit" } }),
      tool: "composer",
      command: "composer run-script --timeout=0 test",
    },
  },
  bun: {
    Bun: {
      tool: "bun",
      command: "bun test",
      manifest: "bunfig.toml",
      files: { "package.json": { name: "calc" } },
      source: ["calc.ts", (sum) => `export const add = (a: number, b: number) => ${sum}\n`],
      good: ["good.test.ts", bunTest("good", "2, 2", 4)],
      bad: ["bad.test.ts", bunTest("bad", "20, 21", 41)],
      skip: (text) => text.replace("\ntest(", "\ntest.skip("),
    },
  },
  deno: {
    Deno: { ...denoSample, command: "deno test --allow-all", manifest: "deno.json", files: { "deno.json": {} } },
    "a Deno task": {
      ...denoSample,
      command: "deno task test",
      manifest: "deno.jsonc",
      files: { "deno.jsonc": `// Tasks\n{ "tasks": { "test": "deno test --parallel", } }\n` },
    },
  },
}
