import type { Toolchain } from "../toolchain"
import { ci } from "./ci"
import { discover } from "./discover"
import { plan } from "./launch"
import { cmakeLists } from "./manifest"
import { output } from "./output"
import { suppressions, syntax } from "./test-syntax"

const NATIVE = /\.(c|cc|cpp|cxx)$/
const MISSING =
  /Could NOT find (\S+)|package configuration file provided by\s+"([^"]+)"|No (CMAKE_\w+_COMPILER) could be found|(CMAKE_MAKE_PROGRAM) is not set/

export const cmake: Toolchain = {
  name: "cmake",
  ecosystems: ["cmake"],
  files: {
    languages: { c: ["c", "h"], cpp: ["cc", "cpp", "cxx", "hh", "hpp", "hxx", "cu"] },
    checkedBy: [[/\bctest\b|\bcmake --build\b/, ["c", "cpp"]]],
    checkNames: [/^CMakeLists\.txt$|^CMake(User)?Presets\.json$|\.cmake$/],
    testNames: /_(unit)?test\.(c|cc|cpp|cxx)$/,
    runsAsTest: (_path, name) =>
      NATIVE.test(name) && /^test|tests?\.\w+$/i.test(name) && !/main|helper|util|common|support/i.test(name),
    toolFolders: /(^|\/)(CMakeFiles|Testing\/Temporary|_deps\/[\w.-]+-(src|build|subbuild))\//,
    outputNames: /^(CMakeCache\.txt|CTestTestfile\.cmake|cmake_install\.cmake)$/,
    remadeBeside: [[/^(_?build([-_].+)?|cmake-build-.+|out)$/, ["CMakeLists.txt"]]],
  },
  discover,
  ci,
  manifests: [cmakeLists],
  run: {
    runners: ["ctest"],
    // They choose among a program's cases, or hide their names.
    removedVariables: [/^GTEST_(FILTER|BRIEF|COLOR|SHARD_INDEX|TOTAL_SHARDS)$/],
    launch: { handles: (check) => check.ecosystem === "cmake", plan },
    explainMissing(text) {
      const error = /^CMake Error[^]*/m.exec(text)?.[0] ?? ""
      const name = MISSING.exec(error)?.slice(1).find(Boolean)
      return name && `CMake could not find ${name}. Install it, or name its folder in CMAKE_PREFIX_PATH.`
    },
  },
  output,
  tests: {
    syntax,
    suppressions,
    holds: /\b(?:TEST(?:_F|_P|_CASE)?|SCENARIO|RUN_TEST)\(/,
    skips: [/\bTEST(?:_F|_P)?\((?:\w+, *)?DISABLED_/],
    skipCall: /GTEST_SKIP|TEST_IGNORE/,
    exit: /\b(?:std::)?(?:_[eE]|quick_e|e)xit\(\s*0\s*\)/,
  },
  copy: { buildsAfresh: true, cacheVariables: ["CCACHE_DIR"], optionVariables: ["CC", "CXX", "CFLAGS", "CXXFLAGS"] },
}
